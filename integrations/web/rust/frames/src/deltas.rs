//! Frames, as deltas from the previous frame.

use std::time::Duration;

use basrelief::glam::DVec3;
use basrelief::{Frame, Piece, PieceId, limits};
use common::{Attributes, EFFORTS, Fields, Outcome, Owner, Replica, object};
use js_sys::{Float32Array, Float64Array, Uint32Array};
use rustc_hash::FxHashMap;
use wasm_bindgen::prelude::*;

use crate::expansion::Expansion;
use crate::settings;

/// The time that a streamed frame spends building patches, and so the longest that a new view waits.
const BUILDING_TIME: Duration = Duration::from_millis(12);

#[wasm_bindgen]
pub struct Tessellator {
    inner: basrelief::Tessellator,
    /// Short ids for pieces, since a JavaScript number cannot hold a `PieceId`.
    numbers: FxHashMap<PieceId, f64>,
    last_number: f64,
}

#[wasm_bindgen]
impl Tessellator {
    #[wasm_bindgen(constructor)]
    pub fn new(options: JsValue) -> Outcome<Self> {
        let options: Fields = Fields::new("options", options);
        let mut inner: basrelief::Tessellator = basrelief::Tessellator::new();
        inner = options.set(inner, "cacheBytes", Fields::count, |it, bytes| it.cache_bytes(bytes as usize))?;
        inner = options.set(inner, "effort", |it| it.choice(EFFORTS), basrelief::Tessellator::effort)?;
        if options.optional("streaming", Fields::flag)? == Some(true) {
            inner = inner.streaming_within(BUILDING_TIME);
        }
        Ok(Self { inner, numbers: FxHashMap::default(), last_number: 0.0 })
    }

    /// Returns a `PackedFrame`.
    pub fn frame(&mut self, replica: &Replica, view: JsValue) -> Outcome<JsValue> {
        let Self { inner, numbers, last_number } = self;
        let frame: Frame<'_> = inner.frame(replica.scene(), &settings::view(&Fields::new("view", view))?)?;
        let removed: Vec<f64> = frame.removed().iter().filter_map(|id| numbers.remove(id)).collect();

        let (mut expansion, mut places) = (Expansion::default(), Vec::<u32>::new());
        // Far instances share their meshes.
        let mut expanded: FxHashMap<(u64, Attributes), [usize; 2]> = FxHashMap::default();
        for piece in frame.appeared() {
            *last_number += 1.0;
            numbers.insert(piece.id(), *last_number);
            let Owner { attributes, origin, .. } = replica.owner(piece.polygon());
            let key: Option<(u64, Attributes)> = piece.instance().map(|_| (piece.mesh_key(), attributes));
            let starts: [usize; 2] = match key.and_then(|key| expanded.get(&key)) {
                Some(&starts) => starts,
                None => expansion.push(&piece, attributes, origin)?,
            };
            expanded.extend(key.map(|key| (key, starts)));
            places.extend([starts[0], piece.vertex_count(), starts[1], piece.triangle_count()].map(|it| it as u32));
            places.push(attributes.0);
        }
        let table = |pieces: &mut dyn Iterator<Item = Piece<'_>>| -> JsValue {
            let rows: Vec<f64> = pieces.flat_map(|piece| row(replica, &piece, numbers[&piece.id()])).collect();
            Float64Array::from(&rows[..]).into()
        };
        Ok(object([
            ("removed", Float64Array::from(&removed[..]).into()),
            ("appeared", table(&mut frame.appeared())),
            ("moved", table(&mut frame.moved())),
            ("switched", table(&mut frame.switched())),
            ("places", Uint32Array::from(&places[..]).into()),
            ("floats", Float32Array::from(&expansion.floats[..]).into()),
            ("indices", Uint32Array::from(expansion.triangles.as_flattened()).into()),
            ("triangleCount", frame.triangle_count().into()),
            ("pieceCount", frame.piece_count().into()),
            ("error", frame.error().into()),
            ("pendingPatches", frame.pending_patches().into()),
        ]))
    }
}

/// A piece's number, owner, material and view bits, followed by its transform.
fn row(replica: &Replica, piece: &Piece<'_>, number: f64) -> impl Iterator<Item = f64> + use<> {
    let (owner, mut transform) = (replica.owner(piece.polygon()), piece.transform());
    transform[3] = (DVec3::from(transform[3]) + owner.origin).into();
    let lights = (0..limits::SHADOW_VIEWS).filter(|&light| piece.is_in_shadow_view(light));
    let views: u32 = lights.fold(piece.is_in_view().into(), |views, light| views | 2 << light);
    let head: [f64; 4] = [number, owner.number.into(), replica.material_number(piece.material()).into(), views.into()];
    head.into_iter().chain(transform.into_iter().flatten())
}
