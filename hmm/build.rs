//! Tells the library whether it is being optimised, which no `cfg` of the compiler's does.
//!
//! Unoptimised, each inlined kernel keeps its own locals, and together they would overflow the
//! 1 MiB stack of a main thread on Windows. So the largest are then left as calls.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimised)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
}
