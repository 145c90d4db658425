//! Lets the binaries find libtorch with no environment variable set, and sets their stack on Windows.

use std::env;
use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Alpha-beta may need more than the 1 MiB that Windows gives the main thread.
    if env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }
    let Ok(libraries) = env::var("DEP_TCH_LIBTORCH_LIB") else {
        return;
    };
    // The bundle's launcher names the libraries of whichever machine it runs on.
    println!("cargo::rerun-if-env-changed=CHATURANGA_BUNDLE");
    if env::var_os("CHATURANGA_BUNDLE").is_some() {
        return;
    }
    let mut link_arg = format!("-Wl,-rpath,{libraries}");
    // No symbol of the CUDA library is named, so the linker would drop it and no GPU would be found.
    if Path::new(&libraries).join("libtorch_cuda.so").exists() {
        link_arg += ",--push-state,--no-as-needed,-ltorch_cuda,--pop-state";
    }
    println!("cargo::rustc-link-arg={link_arg}");
    // Cargo passes no link argument on to dependents. Their build scripts get DEP_CHATURANGA_LINK_ARG.
    println!("cargo::metadata=link_arg={link_arg}");
}
