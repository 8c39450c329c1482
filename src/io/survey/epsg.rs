//! Looks up EPSG codes in the `epsg-utils` dataset, and units by name.

use std::f64::consts::PI;

use super::wkt::{Node, plain};

/// The codes that EPSG gives to reference systems.
const SYSTEMS: std::ops::Range<u16> = 2000..32767;
const FOOT: f64 = 0.3048;
const US_FOOT: f64 = 1200.0 / 3937.0;

/// The definition of a reference system.
pub(super) fn system(code: u16) -> Option<Node> {
    // The dataset lacks withdrawn codes. These still occur in files, and are far from true to scale.
    let code: u16 = match code {
        3785 => 3857,
        32662 | 32663 => 4087,
        _ => code,
    };
    Node::parse(epsg_utils::epsg_to_wkt2(code.into()).ok()?)
}

/// The size of a unit, in metres or radians.
pub(super) fn unit(code: u16) -> Option<f64> {
    // The dataset has only the units that some reference system uses, so the others are listed here.
    Some(match code {
        1025 => 0.001,
        1033 => 0.01,
        9014 => 6.0 * FOOT,
        9030 => 1852.0,
        9033 => 66.0 * US_FOOT,
        9034 => 0.66 * US_FOOT,
        9035 => 5280.0 * US_FOOT,
        9062 => 20.116_782_494_376,
        9093 => 5280.0 * FOOT,
        9096 => 3.0 * FOOT,
        9097 => 66.0 * FOOT,
        9103 => PI / 180.0 / 60.0,
        9104 => PI / 180.0 / 3600.0,
        9122 => PI / 180.0,
        _ => {
            let id: String = format!(",ID[\"EPSG\",{code}]");
            let is_it =
                |node: &Node| node.is_unit() && node.children(&["id"]).any(|id| id.number(1) == Some(code.into()));
            let users = SYSTEMS.filter_map(|it| epsg_utils::epsg_to_wkt2(it.into()).ok()).filter(|it| it.contains(&id));
            users.filter_map(Node::parse).find_map(|system| system.find_where(&is_it)?.number(1))?
        }
    })
}

/// The size in metres of a unit with this name, in any common spelling.
pub(super) fn unit_named(name: &str) -> Option<f64> {
    let name: String = plain(name).replace("meter", "metre").replace("feet", "foot");
    match name.replace("metres", "metre").as_str() {
        "m" | "metre" => Some(1.0),
        "dm" | "decimetre" => Some(0.1),
        "cm" | "centimetre" => Some(0.01),
        "mm" | "millimetre" => Some(0.001),
        "km" | "kilometre" => Some(1000.0),
        "ft" | "foot" | "internationalfoot" => Some(FOOT),
        "usft" | "ftus" | "footus" | "usfoot" | "ussurveyfoot" => Some(US_FOOT),
        "fathom" | "fathoms" => Some(6.0 * FOOT),
        _ => None,
    }
}
