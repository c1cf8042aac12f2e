//! A player as bytes. `docs/files.md` gives the layout.

use std::sync::{Arc, LazyLock};

use super::{Inputs, Player, Units};
use crate::error::{Invalid, require};
use crate::param::Value;

const SIGNATURE: &[u8] = b"puzzlebox backgammon weights\n";
const VERSION: u64 = 1;

static SHIPPED: LazyLock<Arc<Player>> = LazyLock::new(|| {
    let bytes = include_bytes!("../../../../assets/td-gammon.weights");
    Arc::new(Player::from_bytes(bytes).expect("the tests read the shipped network"))
});

impl Player {
    /// The trained network that comes with the program.
    pub fn shipped() -> &'static Arc<Self> {
        &SHIPPED
    }

    /// The contents of a weights file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [VERSION, self.inputs.count() as u64, self.network.units() as u64, self.games];
        let mut bytes = SIGNATURE.to_vec();
        bytes.extend(header.into_iter().flat_map(u64::to_le_bytes));
        bytes.extend(self.network.weights.iter().flat_map(|weight| weight.to_le_bytes()));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads a weights file, and refuses a damaged or foreign one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Invalid> {
        let damaged = || Invalid("the weights are damaged or cut short".to_owned());
        let foreign = || Invalid("this is not a file of Puzzlebox's backgammon weights".to_owned());
        let (header, rest) = bytes
            .strip_prefix(SIGNATURE)
            .ok_or_else(foreign)?
            .split_first_chunk::<32>()
            .ok_or_else(damaged)?;
        let [version, inputs, units, games] =
            std::array::from_fn(|field| u64::from_le_bytes(header.as_chunks().0[field]));
        require!(
            version == VERSION,
            "the weights are of format version {version}, and this program reads version {VERSION}"
        );
        let (weights, checksum) = rest.split_last_chunk::<4>().ok_or_else(damaged)?;
        if crc32fast::hash(&bytes[..bytes.len() - 4]) != u32::from_le_bytes(*checksum) {
            return Err(damaged());
        }
        let inputs = Inputs::ALL.iter().find(|known| known.count() as u64 == inputs).ok_or_else(damaged)?;
        let units = Units::PARAM.check(&Value::Number(units as f64))?;
        let mut player = Self { games, ..Self::untrained(*inputs, units as usize, 0) };
        if weights.len() != size_of_val(&player.network.weights[..]) {
            return Err(damaged());
        }
        player.network.weights =
            weights.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        require!(
            player.network.weights.iter().all(|weight| weight.abs() < 1e12),
            "some weights are huge, or are not numbers"
        );
        Ok(player)
    }
}
