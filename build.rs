//! Generates the C header into `OUT_DIR`. A test compares it with `include/wolfgate.h`.

use std::{env, error::Error, fs, path::PathBuf};

const SOURCES: [&str; 2] = ["src/codes.rs", "src/ffi/mod.rs"];
const PREAMBLE: &str = "src/ffi/preamble.h";

fn main() -> Result<(), Box<dyn Error>> {
    for input in ["cbindgen.toml", "src/codes.rs", "src/ffi"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let mut config = cbindgen::Config::from_file("cbindgen.toml")?;
    config.header = Some(fs::read_to_string(PREAMBLE)?.trim_end().to_owned());
    let mut header = Vec::new();
    let builder = cbindgen::Builder::new().with_config(config);
    SOURCES.iter().fold(builder, cbindgen::Builder::with_src).generate()?.write(&mut header);

    let header = with_initialisers(&String::from_utf8(header)?).replace("@VERSION@", &env::var("CARGO_PKG_VERSION")?);
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("wolfgate.h"), header)?;
    Ok(())
}

/// Follows each struct that starts with its own size by the macro that sets that size.
fn with_initialisers(header: &str) -> String {
    let mut sized = false;
    let mut text = String::new();
    for line in header.lines() {
        text += &format!("{line}\n");
        sized |= line.trim() == "uint32_t size;";
        if let Some(name) = line.strip_prefix("} ").and_then(|end| end.strip_suffix(';'))
            && std::mem::take(&mut sized)
        {
            text += &format!("#define {}_INIT WOLFGATE_SIZED({name})\n", name.to_uppercase());
        }
    }
    text
}
