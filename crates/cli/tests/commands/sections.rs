//! Taking a zkey, wtns or r1cs file apart, to put it together in another way.

/// The magic, the version and the number of sections; also a section's id and length.
pub const HEADING_BYTES: usize = 12;

#[derive(Clone)]
pub struct Sections {
    magic_and_version: Vec<u8>,
    pub list: Vec<(u32, Vec<u8>)>,
}

impl Sections {
    pub fn of(file: &[u8]) -> Self {
        let mut rest = &file[HEADING_BYTES..];
        let mut list = Vec::new();
        while let Some((heading, body)) = rest.split_at_checked(HEADING_BYTES) {
            let id = u32::from_le_bytes(heading[..4].try_into().unwrap());
            let length = u64::from_le_bytes(heading[4..].try_into().unwrap());
            let (contents, after) = body.split_at(length as usize);
            list.push((id, contents.to_vec()));
            rest = after;
        }
        let magic_and_version = file[..8].to_vec();
        Self {
            magic_and_version,
            list,
        }
    }

    pub fn get(&mut self, id: u32) -> &mut Vec<u8> {
        &mut self.list.iter_mut().find(|(own, _)| *own == id).unwrap().1
    }

    /// The file with the `u32` at `offset` of a section changed.
    pub fn with_number(&self, id: u32, offset: usize, number: u32) -> Vec<u8> {
        let mut changed = self.clone();
        changed.get(id)[offset..][..4].copy_from_slice(&number.to_le_bytes());
        changed.bytes()
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut file = self.magic_and_version.clone();
        file.extend((self.list.len() as u32).to_le_bytes());
        for (id, contents) in &self.list {
            file.extend(id.to_le_bytes());
            file.extend((contents.len() as u64).to_le_bytes());
            file.extend(contents);
        }
        file
    }
}
