// Copies the spans of an upload list to their destinations. `store.rs` describes the list.

@group(0) @binding(0) var<storage, read> list: array<u32>;
@group(0) @binding(1) var rows: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(2) var<storage, read_write> indices: array<u32>;

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= list[0] {
        return;
    }
    let span = 1u + 2u * thread.x;
    let end = list[span + 2u];
    let is_rows = list[span + 1u] < 0x80000000u;
    var address = list[span + 1u] & 0x7fffffffu;
    if is_rows {
        for (var at = list[span]; at < end; at += 4u) {
            let row = vec4u(list[at], list[at + 1u], list[at + 2u], list[at + 3u]);
            textureStore(rows, vec2u(address % 2048u, address / 2048u), row);
            address++;
        }
    } else {
        for (var at = list[span]; at < end; at++) {
            indices[address] = list[at];
            address++;
        }
    }
}
