//! The parts of a coordinate reference system that affect the shape of the ground.

use glam::{DMat2, DVec2};

use super::epsg;
use super::ground::{Body, Family, Projection, within_poles};
use super::wkt::{Node, plain};

pub(super) const DEGREE: f64 = std::f64::consts::PI / 180.0;
/// Substrings of the names of projections for world maps.
const ATLAS_PROJECTIONS: [&str; 11] =
    ["aitoff", "earth", "eckert", "gall", "goode", "grinten", "hammer", "miller", "mollweide", "robinson", "winkel"];

/// Unless a field says otherwise, `None` means unknown.
#[derive(Clone, Copy)]
pub(super) struct Crs {
    /// Its coordinates are longitude and latitude.
    pub is_angular: bool,
    /// The metres or radians in a unit of its coordinates.
    pub unit: Option<f64>,
    pub body: Body,
    /// `None` if the map is assumed to be true to scale.
    pub projection: Option<Projection>,
    /// It uses some other world projection, whose scale is not computed.
    pub is_distorted: bool,
    /// From its coordinates to east and north.
    pub axes: DMat2,
    /// The metres in a unit of its heights.
    pub height_unit: Option<f64>,
    /// Its values increase downwards.
    pub is_depth: bool,
}

impl Crs {
    pub const UNKNOWN: Self = Self {
        is_angular: false,
        unit: None,
        body: Body::EARTH,
        projection: None,
        is_distorted: false,
        axes: DMat2::IDENTITY,
        height_unit: None,
        is_depth: false,
    };

    pub const DEGREES: Self = Self { is_angular: true, unit: Some(DEGREE), ..Self::UNKNOWN };

    /// Reads a definition of a horizontal system, a vertical system, or both.
    pub fn read(&mut self, definition: &Node) {
        let flat: Option<&Node> = definition.find(&["projcs", "projcrs", "localcs", "engcrs"]);
        if let Some(system) = flat.or_else(|| definition.find(&["geogcs", "geogcrs", "geodcrs"])) {
            let axes: Vec<&Node> = system.children(&["axis"]).collect();
            self.is_angular = flat.is_none();
            self.unit = unit_of(system);
            self.body = system.find(&["spheroid", "ellipsoid"]).and_then(body_of).unwrap_or(self.body);
            let method: String = system.find(&["projection", "method"]).map(|it| it.word(0)).unwrap_or_default();
            self.projection = projection_of(system, &method, self.unit.unwrap_or(1.0));
            self.is_distorted = ATLAS_PROJECTIONS.iter().any(|name| method.contains(name));
            self.axes = axes_of(&axes);
            self.height_unit = axes.get(2).and_then(|axis| axis.unit().or_else(|| flat?.unit())).or(self.height_unit);
        }
        if let Some(system) = definition.find(&["vertcs", "vertcrs"]) {
            let is_reversed = |it: &Node| it.word(0) == "direction" && it.number(1) == Some(-1.0);
            self.height_unit = unit_of(system);
            self.is_depth = system.children(&["axis"]).any(|axis| axis.word(1) == "down")
                || system.children(&["parameter"]).any(is_reversed);
        }
    }

    /// As [`read`](Self::read), from well-known text, `EPSG:CODE` or ArcInfo's keyword and value lines. Returns whether
    /// the text was in one of those forms.
    pub fn read_text(&mut self, text: &str) -> bool {
        let coded = || epsg::system(text.trim().to_ascii_uppercase().strip_prefix("EPSG:")?.parse().ok()?);
        if let Some(definition) =
            coded().or_else(|| Node::parse(text).filter(|it| it.find_where(&Node::is_unit).is_some()))
        {
            self.read(&definition);
            return true;
        }
        let value = |keyword: &str| {
            let mut lines = text.lines().filter_map(|line| line.trim().split_once(char::is_whitespace));
            lines.find(|(first, _)| first.eq_ignore_ascii_case(keyword)).map(|(_, value)| plain(value))
        };
        let (Some(projection), Some(unit)) = (value("projection"), value("units")) else { return false };
        self.is_angular = projection == "geographic";
        self.is_distorted = projection == "mercator";
        self.unit = match unit.as_str() {
            "dd" => Some(DEGREE),
            "ds" => Some(DEGREE / 3600.0),
            length => epsg::unit_named(length),
        };
        self.height_unit = value("zunits").and_then(|unit| epsg::unit_named(&unit));
        true
    }

    /// From its coordinates to metres east and north, around a point. `None` without a unit, or beyond a pole.
    pub fn to_ground(self, point: DVec2) -> Option<DMat2> {
        let to_standard: DMat2 = self.axes * self.unit?;
        let point: DVec2 = to_standard * point;
        let local: DMat2 = match self.projection {
            _ if self.is_angular => DMat2::from_diagonal(self.body.radian(within_poles(point.y)?)),
            Some(projection) => projection.to_ground(self.body, point)?,
            None => DMat2::IDENTITY,
        };
        Some(local * to_standard)
    }
}

fn unit_of(system: &Node) -> Option<f64> {
    system.unit().or_else(|| system.children(&["axis"]).next()?.unit())
}

fn body_of(ellipsoid: &Node) -> Option<Body> {
    let radius: f64 = ellipsoid.number(1).filter(|radius| *radius > 0.0)? * ellipsoid.unit().unwrap_or(1.0);
    Some(Body::with_inverse_flattening(radius, ellipsoid.number(2)?))
}

/// Rasters put east before north, whatever the definition's order. Any other pair of directions is used as given.
fn axes_of(axes: &[&Node]) -> DMat2 {
    let direction = |index: usize| match axes.get(index)?.word(1).as_str() {
        "east" => Some(DVec2::X),
        "west" => Some(DVec2::NEG_X),
        "north" => Some(DVec2::Y),
        "south" => Some(DVec2::NEG_Y),
        _ => None,
    };
    // Around a pole both axes run north, or both south.
    let is_other =
        |&(first, second): &(DVec2, DVec2)| first.dot(second) == 0.0 && (first, second) != (DVec2::Y, DVec2::X);
    direction(0).zip(direction(1)).filter(is_other).map_or(DMat2::IDENTITY, |(x, y)| DMat2::from_cols(x, y))
}

fn projection_of(system: &Node, method: &str, unit: f64) -> Option<Projection> {
    let holder: &Node = system.children(&["conversion"]).next().unwrap_or(system);
    let names: String = system.word(0) + method;
    let has = |text: &str, parts: &[&str]| parts.iter().any(|part| text.contains(part));
    let family: Family = match () {
        () if has(&names, &["pseudomercator", "auxiliarysphere"]) && has(method, &["mercator"]) => Family::WebMercator,
        () if method.starts_with("mercator") => Family::Mercator,
        () if has(method, &["equirectangular", "equidistantcylindrical", "platecarree"]) => Family::Equirectangular,
        () if has(method, &["cylindricalequalarea", "behrmann"]) => Family::EqualArea,
        () if has(method, &["sinusoidal"]) => Family::Sinusoidal,
        () => return None,
    };
    let parameter = |names: &[&str], unit: f64| -> Option<f64> {
        let found: &Node = holder.children(&["parameter"]).find(|it| names.contains(&it.word(0).as_str()))?;
        Some(found.number(1)? * found.unit().unwrap_or(unit))
    };
    Some(Projection {
        family,
        parallel: parameter(&["standardparallel1", "latitudeof1ststandardparallel"], DEGREE).unwrap_or(0.0),
        scale: parameter(&["scalefactor", "scalefactoratnaturalorigin"], 1.0).unwrap_or(1.0),
        latitude: parameter(&["latitudeoforigin", "latitudeofnaturalorigin"], DEGREE).unwrap_or(0.0),
        origin: ["falseeasting", "falsenorthing"].map(|name| parameter(&[name], unit).unwrap_or(0.0)).into(),
    })
}
