//! GNU Backgammon's Position ID: 80 bits in Base64. For the waiting player and then the one on roll, each
//! point and the bar give a 1 for every chequer, and then a 0.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::{BAR, CHEQUERS, OFF, Position, from_the_other_side, points_with};
use crate::error::{Invalid, require};
use crate::format::shorten;

const CHARACTERS: usize = 14;
const BYTES: usize = 10;

impl Position {
    /// Its GNU Backgammon Position ID.
    pub fn id(&self) -> String {
        let (mut bits, mut written) = (0_u128, 0);
        for &count in self.waiting[1..=BAR].iter().chain(&self.on_roll[1..=BAR]) {
            bits |= ((1 << count) - 1) << written;
            written += count + 1;
        }
        STANDARD_NO_PAD.encode(&bits.to_le_bytes()[..BYTES])
    }

    /// Reads a Position ID, and refuses an impossible position.
    pub fn from_id(id: &str) -> Result<Self, Invalid> {
        Self::decode(id).map_err(|error| error.at(format!("Position ID `{}`", shorten(id, 30))))
    }

    fn decode(id: &str) -> Result<Self, Invalid> {
        let length = id.chars().count();
        require!(length == CHARACTERS, "it has {length} characters, not {CHARACTERS}");
        let mut bytes = [0; 16];
        require!(
            STANDARD_NO_PAD.decode_slice(id, &mut bytes).is_ok(),
            "it may hold only letters, digits, + and /, and must end in A, Q, g or w"
        );
        let (mut bits, mut sides) = (u128::from_le_bytes(bytes), [[0; 32]; 2]);
        for (side, whose) in sides.iter_mut().zip(["waiting player", "player on roll"]) {
            for count in &mut side[1..=BAR] {
                *count = bits.trailing_ones() as u8;
                bits >>= *count + 1;
            }
            let on_board: u8 = side.iter().sum();
            require!(
                on_board <= CHEQUERS,
                "the {whose} has {on_board} chequers, and there are only {CHEQUERS}"
            );
            side[OFF] = CHEQUERS - on_board;
        }
        require!(bits == 0, "it has chequers beyond the last point");
        let [waiting, on_roll] = sides;
        let shared = points_with(&on_roll, 1) & from_the_other_side(points_with(&waiting, 1));
        require!(shared == 0, "both players have chequers on point {}", shared.trailing_zeros());
        require!(on_roll[OFF] + waiting[OFF] < 2 * CHEQUERS, "the board is empty");
        Ok(Self { on_roll, waiting })
    }

    /// The same, for a position in which there is still a move to make.
    pub fn unfinished(id: &str) -> Result<Self, Invalid> {
        let position = Self::from_id(id)?;
        require!(
            position.points_won().or(position.swapped().points_won()).is_none(),
            "Position ID `{id}`: the game is over, since one player has borne off every chequer"
        );
        Ok(position)
    }
}
