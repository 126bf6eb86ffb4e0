//! A template's bytes as text. No message here may quote the text.

use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64};
use hex_simd::{AsOut, AsciiCase};

use crate::{Result, fail, wipe::Wiped};

/// A way to write bytes as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Two digits a byte.
    Hex,
    /// RFC 4648's standard alphabet.
    Base64,
}

impl Encoding {
    pub(super) fn decode(self, text: &str, name: &str) -> Result<Wiped> {
        let (bytes, decoded) = match self {
            Self::Hex => {
                let mut bytes = Wiped::zeroed(text.len() / 2);
                let decoded = hex_simd::decode(text.as_bytes(), bytes.as_out()).is_ok();
                (bytes, decoded)
            }
            Self::Base64 => {
                let mut bytes = Wiped::zeroed(text.trim_end_matches('=').len() * 3 / 4);
                let decoded = BASE64.decode_slice(text, &mut bytes).is_ok();
                (bytes, decoded)
            }
        };
        if !decoded {
            fail!(BadInput, "the {name} is not valid {}", if self == Self::Hex { "hex" } else { "base64" });
        }
        Ok(bytes)
    }

    pub(super) fn encode(self, bytes: &[u8]) -> Wiped {
        Wiped::from(
            match self {
                Self::Hex => hex_simd::encode_to_string(bytes, AsciiCase::Lower),
                Self::Base64 => BASE64.encode(bytes),
            }
            .into_bytes(),
        )
    }
}
