//! The hash by which saved files are known again. The standard library's may change between releases.

/// The 64-bit FNV-1a hash of the bytes so far.
pub(crate) struct Checksum(u64);

impl Checksum {
    pub(crate) fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }

    pub(crate) fn add(&mut self, bytes: &[u8]) {
        let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        self.0 = bytes.iter().fold(self.0, mix);
    }

    pub(crate) fn hex(&self) -> String {
        format!("{:016x}", self.0)
    }
}
