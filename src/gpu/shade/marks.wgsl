// The stamps and the decals on one sample. `bins.rs`, `dress.rs` and `marks.rs` describe the rows.

// Word `number` of the rows that start at `row`.
fn word_from(row: u32, number: u32) -> u32 {
    return basrelief_word(basrelief_row(row + number / 4u), number);
}

// The start and end of the list of the bin that contains a point.
fn bin_at(bins: u32, point: vec2f) -> vec2u {
    let grid = basrelief_floats(bins);
    let side = word_from(bins + 1u, 0u);
    let bin = vec2u(clamp((point - grid.xy) * grid.zw, vec2f(0.0), vec2f(f32(side - 1u))));
    let number = 1u + bin.y * side + bin.x;
    return vec2u(word_from(bins + 1u, number), word_from(bins + 1u, number + 1u));
}

// The row of the item at index `place` in the bins' lists.
fn item_at(bins: u32, place: u32) -> u32 {
    return bins + word_from(bins + 1u, place);
}

// `place` runs from 0 to 1 across a brush, from border to border.
fn brush_quad(map: Map, level: u32, place: vec2f) -> Quad {
    return quad_at(shared_atlas, map, level, saturate(place) * vec2f(size_of(map, level) + 1u));
}

fn brush_value(map: Map, level: u32, place: vec2f) -> f32 {
    let found = brush_quad(map, level, place);
    return dot(bitcast<vec4f>(found.texels), found.weights);
}

// The mip level for a sample that covers this share of a brush. The fractional part is the next level's weight.
fn brush_level(map: Map, share: f32) -> f32 {
    return min(log2(max(share * f32(map.size.x + 1u) * f32(map.size.y + 1u), 1.0)), 64.0) / 2.0;
}

// The weight of the first or second of the two levels. Past the last level it is zero, so a brush smaller than a sample
// fades out.
fn level_weight(map: Map, level: f32, second: u32) -> f32 {
    return select(1.0 - fract(level), fract(level), second == 1u) * f32(u32(level) + second <= map.last);
}

// The gradient with respect to `place`, and the value.
fn brush_shading(map: Map, place: vec2f, share: f32) -> vec3f {
    let level = brush_level(map, share);
    var sum = vec3f(0.0);
    for (var second = 0u; second < 2u; second++) {
        let own = kept(map, u32(level) + second);
        let cells = vec2f(size_of(map, own) + 1u);
        let step = vec3f(0.5 / cells, 0.0);
        let across = brush_value(map, own, place + step.xz) - brush_value(map, own, place - step.xz);
        let down = brush_value(map, own, place + step.zy) - brush_value(map, own, place - step.zy);
        sum += vec3f(vec2f(across, down) * cells, brush_value(map, own, place)) * level_weight(map, level, second);
    }
    return sum;
}

// Linear colour premultiplied by alpha, and the alpha.
fn brush_color(map: Map, place: vec2f, share: f32) -> vec4f {
    let level = brush_level(map, share);
    var sum = vec4f(0.0);
    for (var second = 0u; second < 2u; second++) {
        let found = brush_quad(map, kept(map, u32(level) + second), place);
        let roots = colors_of(found.texels);
        let lights = mat4x4f(roots[0] * roots[0], roots[1] * roots[1], roots[2] * roots[2], roots[3] * roots[3]);
        sum += lights * found.weights * level_weight(map, level, second);
    }
    return sum;
}

// As `Imprint::shaded` and `Imprint::color`, for each imprint in turn.
fn press(bins: u32, spot: Spot, relief: ptr<function, Relief>, color: ptr<function, vec3f>) {
    let list = bin_at(bins, spot.cell);
    for (var index = list.x; index < list.y; index++) {
        let row = item_at(bins, index);
        let rect = basrelief_floats(row);
        if any((spot.cell < rect.xy) | (spot.cell > rect.zw)) {
            continue;
        }
        let at = vec3f(spot.cell - rect.xy, 1.0);
        let u = basrelief_floats(row + 1u);
        let v = basrelief_floats(row + 2u);
        let place = vec2f(dot(u.xyz, at), dot(v.xyz, at));
        // The product of the ramps, and its change per cell.
        var weight = 1.0;
        var fall = vec2f(0.0);
        for (var number = 0u; number < 3u; number++) {
            let ramp = basrelief_floats(row + 3u + number).xyz;
            let share = saturate(dot(ramp, at));
            let eased = share * share * (3.0 - 2.0 * share);
            fall = fall * eased + ramp.xy * (6.0 * share * (1.0 - share) * weight);
            weight *= eased;
        }
        let values = map_in(row + 8u);
        if values.size.x != 0u {
            let shading = brush_shading(values, place, spot.cells * u.w);
            let change = (u.xy * shading.x + v.xy * shading.y) * weight + fall * shading.z;
            let effect = basrelief_floats(row + 6u);
            let step = dot(effect.xyz, at) - (*relief).offset * effect.w;
            (*relief).slope += change * step + (effect.xy - (*relief).slope * effect.w) * (shading.z * weight);
            (*relief).offset += step * shading.z * weight;
        }
        let colors = map_in(row + 10u);
        if colors.size.x != 0u {
            let over = brush_color(colors, place, spot.cells * u.w) * weight * basrelief_floats(row + 7u);
            *color = sqrt(*color * *color * max(1.0 - over.a, 0.0) + over.rgb);
        }
    }
}

// `marks` is as in a `Surface`, and the sample covers `area` square world units.
fn with_decals(below: vec3f, marks: vec3u, own_position: vec3f, area: f32) -> vec3f {
    let from_middle = own_position - basrelief_relative(marks.x, marks.y);
    let bins = marks.x + 2u;
    let list = bin_at(bins, vec2f(from_middle[basrelief_row(marks.x).w], from_middle[basrelief_row(marks.x + 1u).w]));
    var color = below;
    for (var index = list.x; index < list.y; index++) {
        let row = item_at(bins, index);
        let at = vec4f(own_position - basrelief_relative(row, marks.y), 1.0);
        let point = at * mat3x4f(basrelief_floats(row + 2u), basrelief_floats(row + 3u), basrelief_floats(row + 4u));
        let span = marks.z - basrelief_row(row).w;
        if any(abs(point - 0.5) > vec3f(0.5)) || span > basrelief_row(row + 1u).w
            || ((word_from(row + 8u, 1u + span / 32u) >> (span % 32u)) & 1u) == 0u {
            continue;
        }
        let over = color_at(shared_atlas, map_in(row + 6u), point.xy, area * basrelief_floats(row + 8u).x)
            * basrelief_floats(row + 5u);
        color = sqrt(color * color * max(1.0 - over.a * over.a, 0.0) + over.rgb * over.rgb);
    }
    return color;
}
