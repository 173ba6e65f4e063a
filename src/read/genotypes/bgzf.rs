//! BGZF blocks, found without inflating them so that any thread can do that (SAM specification, 4.1).

use libdeflater::Decompressor;

/// The bytes of a block's header, up to and including its size.
pub(super) const HEADER: usize = 18;
/// The checksum and inflated size that end a block.
const TRAILER: usize = 8;
/// The most that a block may inflate to.
pub(super) const MAX_INFLATED: usize = 1 << 16;

/// The size of the block that begins with these bytes, if they begin one.
pub(super) fn block_size(head: &[u8]) -> Option<usize> {
    let &[0x1f, 0x8b, 8, 4, _, _, _, _, _, _, 6, 0, b'B', b'C', 2, 0, low, high, ..] = head else {
        return None;
    };
    Some(usize::from(u16::from_le_bytes([low, high])) + 1).filter(|&size| size >= HEADER + TRAILER)
}

/// The whole blocks that `bytes` begins with.
pub(super) fn blocks(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || bytes.split_off(..block_size(bytes)?))
}

/// What a block says it inflates to, within what the format allows.
pub(super) fn inflated_size(block: &[u8]) -> usize {
    block.last_chunk().map_or(0, |&size| u32::from_le_bytes(size) as usize).min(MAX_INFLATED)
}

/// Inflates a block into `out`, which has its [`inflated_size`], and verifies its checksum.
pub(super) fn inflate(inflater: &mut Decompressor, block: &[u8], out: &mut [u8]) -> Result<(), String> {
    match inflater.gzip_decompress(block, out) {
        Ok(size) if size == out.len() => Ok(()),
        _ => Err("a compressed block is damaged; fetch or make the file again".into()),
    }
}
