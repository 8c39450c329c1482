//! Sets `cfg(optimized)`, which the larger SIMD functions need before they are forced inline.
//!
//! They must be inlined to use the instruction set of their caller. But without optimisation, inlined copies do not
//! share stack slots, so one stack frame would take megabytes and overflow a thread's stack.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimized)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
        println!("cargo::rustc-cfg=optimized");
    }
}
