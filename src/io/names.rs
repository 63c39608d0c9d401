//! When two spellings are one name: of a file, or of a material.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use encoding_rs::Encoding;
use unicode_normalization::UnicodeNormalization;

/// The encodings that text may be taken for.
const ENCODINGS: [&Encoding; 25] = [
    encoding_rs::UTF_8,
    encoding_rs::SHIFT_JIS,
    encoding_rs::EUC_JP,
    encoding_rs::GBK,
    encoding_rs::BIG5,
    encoding_rs::EUC_KR,
    encoding_rs::WINDOWS_874,
    encoding_rs::WINDOWS_1250,
    encoding_rs::WINDOWS_1251,
    encoding_rs::WINDOWS_1252,
    encoding_rs::WINDOWS_1253,
    encoding_rs::WINDOWS_1254,
    encoding_rs::WINDOWS_1255,
    encoding_rs::WINDOWS_1256,
    encoding_rs::WINDOWS_1257,
    encoding_rs::WINDOWS_1258,
    encoding_rs::IBM866,
    encoding_rs::KOI8_U,
    encoding_rs::ISO_8859_2,
    encoding_rs::ISO_8859_4,
    encoding_rs::ISO_8859_5,
    encoding_rs::ISO_8859_6,
    encoding_rs::ISO_8859_7,
    encoding_rs::ISO_8859_8,
    encoding_rs::ISO_8859_13,
];

/// No file system has longer names, in characters. It bounds the work for an absurd one.
const LONGEST_NAME: usize = 255;

/// The name in Unicode's composed form. macOS writes `ü` as two characters, and other systems as one.
pub(super) fn composed(name: &str) -> String {
    name.nfc().collect()
}

/// Every name that the bytes behind this one may have meant, composed, and with itself among them.
///
/// A file with one short name in a code page is too little to tell the code page by. So a name that leads
/// nowhere is compared with those that exist, in each of its readings.
pub(super) fn readings(name: &str) -> BTreeSet<String> {
    let mut readings = BTreeSet::from([composed(name)]);
    if name.is_ascii() || name.chars().count() > LONGEST_NAME {
        return readings;
    }
    for taken_for in ENCODINGS {
        let Some(bytes) = bytes_behind(name, taken_for) else {
            continue;
        };
        let decode = |meant: &&'static Encoding| {
            meant.decode_without_bom_handling_and_without_replacement(&bytes)
        };
        readings.extend(
            ENCODINGS
                .iter()
                .filter_map(decode)
                .map(|name| composed(&name)),
        );
    }
    readings
}

/// The bytes that an encoding decodes as this name, if there are any.
fn bytes_behind(name: &str, encoding: &'static Encoding) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for character in name.chars().map(String::from) {
        let (encoded, _, is_lossy) = encoding.encode(&character);
        if !is_lossy {
            bytes.extend_from_slice(&encoded);
        } else if encoding == encoding_rs::BIG5 {
            bytes.extend(HONG_KONG_CHARACTERS.get(&character)?);
        } else {
            return None;
        }
    }
    Some(bytes)
}

/// The part of Big5 that is decoded but never encoded. Shift-JIS has the same bytes, and is sometimes taken for it.
static HONG_KONG_CHARACTERS: LazyLock<HashMap<String, [u8; 2]>> = LazyLock::new(|| {
    let pairs = (0x87..=0xa0).flat_map(|lead| (0x40..=0xfe).map(move |trail| [lead, trail]));
    let entry = |pair: [u8; 2]| {
        let text = encoding_rs::BIG5.decode_without_bom_handling_and_without_replacement(&pair)?;
        Some((text.into_owned(), pair))
    };
    pairs.filter_map(entry).collect()
});
