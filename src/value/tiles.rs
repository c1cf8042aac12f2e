//! Tile coding (Sutton & Barto, section 9.5.4): several grids, each shifted a little. A place lies in
//! one tile of each. The tiles' size and shape set how far an update spreads, and their number how fine
//! the result can be.

use crate::{choice, number, settings};

number! {
    /// How many shifted grids there are. The step size is shared among them.
    Tilings("tilings", "Tilings") = 8.0, Count [1.0, 1000.0], slider [1.0, 64.0], live false
}
number! {
    /// How many tiles lie along each coordinate.
    TileCount("tiles", "Tiles") = 8.0, Count [1.0, 1e6], slider [1.0, 32.0], live false
}
choice! {
    /// Each tiling is shifted by 1, 3, 5… units along the coordinates, or by 1 along each, which
    /// favours the diagonal.
    Offsets("offsets", "Offsets"), live false { Asymmetric: "asymmetric", Uniform: "uniform" }
}
choice! {
    /// Stripes ignore the second coordinate or the first, so an update spreads all along it.
    TileShape("shape", "Shape"), live false { Square: "squares", Upright: "upright stripes", Level: "level stripes" }
}
settings! {
    pub struct TileSettings {
        tilings: Tilings,
        #[serde(default = "crate::param::left_out")]
        tiles: TileCount,
        offsets: Offsets,
        shape: TileShape,
    }
}

/// There are three tiles or more along each coordinate, so more coordinates would need more weights than are allowed.
const MOST_AXES: usize = 16;

/// One coordinate, measured in units of a tile's width over the number of tilings.
#[derive(Debug)]
struct Ruler {
    axis: usize,
    range: [f64; 2],
    scale: f64,
    /// Tiles are laid from 0, and numbered from the one that this unit begins.
    origin: f64,
    stride: u32,
    /// By tiling, its shift. They come in eights, which the processor takes at once.
    shifts: Vec<[i32; 8]>,
}

/// Overlapping grids, each with one tile on at any point.
#[derive(Debug)]
pub struct Tiles {
    pub tilings: usize,
    along: u32,
    per_tiling: u32,
    rulers: Vec<Ruler>,
}

impl TileSettings {
    fn axes(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let ignored = [usize::MAX, 1, 0][self.shape as usize];
        (0..count).filter(move |&axis| axis != ignored || count == 1)
    }

    /// Shifted tilings overhang both ends.
    pub fn count(&self, axes: usize) -> f64 {
        self.tilings.0 * (self.tiles.0 + 2.0).powi(self.axes(axes).count() as i32)
    }
}

impl Tiles {
    /// Tilings over axes with these ranges.
    pub fn new(settings: &TileSettings, ranges: &[[f64; 2]]) -> Self {
        let (tilings, along, mut per_tiling) = (settings.tilings.0, settings.tiles.0 as u32 + 2, 1);
        let ruler = |(order, axis): (usize, usize)| {
            let range @ [low, high] = ranges[axis];
            let scale = settings.tiles.0 * tilings / (high - low);
            let shift = if settings.offsets == Offsets::Uniform { 1 } else { 2 * order as u32 + 1 };
            let eight =
                |first: u32| std::array::from_fn(|i| ((first + i as u32) * shift % tilings as u32) as i32);
            let shifts = (0..tilings as u32).step_by(8).map(eight).collect();
            per_tiling *= along;
            let origin = (low * scale / tilings).floor() * tilings;
            Ruler { axis, range, scale, origin, stride: per_tiling / along, shifts }
        };
        let rulers = settings.axes(ranges.len()).enumerate().map(ruler).collect();
        Self { tilings: tilings as usize, along, per_tiling, rulers }
    }

    /// One tiling that cuts each range into exactly this many equal parts.
    pub fn groups(along: usize, ranges: &[[f64; 2]]) -> Self {
        let ruler = |(axis, &[low, high]): (usize, &[f64; 2])| {
            let scale = along as f64 / (high - low);
            // The top edge belongs to the last group.
            let range = [low, high - 0.5 / scale];
            Ruler {
                axis,
                range,
                scale,
                origin: low * scale,
                stride: along.pow(axis as u32) as u32,
                shifts: vec![[0; 8]],
            }
        };
        let rulers = ranges.iter().enumerate().map(ruler).collect();
        Self { tilings: 1, along: along as u32, per_tiling: along.pow(ranges.len() as u32) as u32, rulers }
    }

    /// Gives the tile that a place lies in, for each tiling.
    #[inline(always)]
    pub fn each(&self, at: &[f64], mut each: impl FnMut(usize)) {
        let tilings = self.tilings as u32;
        let (mut unshifted, mut room) = (0, [0; MOST_AXES]);
        for (ruler, room) in self.rulers.iter().zip(&mut room) {
            let units =
                (at[ruler.axis].max(ruler.range[0]).min(ruler.range[1]) * ruler.scale - ruler.origin) as u32;
            unshifted += units / tilings * ruler.stride;
            *room = (tilings - units % tilings) as i32;
        }
        for first in (0..self.tilings).step_by(8) {
            let mut tiles: [u32; 8] =
                std::array::from_fn(|i| (first + i) as u32 * self.per_tiling + unshifted);
            for (ruler, &room) in self.rulers.iter().zip(&room) {
                for (tile, shift) in tiles.iter_mut().zip(ruler.shifts[first / 8]) {
                    *tile += if shift >= room { ruler.stride } else { 0 };
                }
            }
            tiles.into_iter().take(self.tilings - first).for_each(|tile| each(tile as usize));
        }
    }

    /// Narrows `ranges` to one tile.
    pub fn field(&self, feature: usize, ranges: &mut [[f64; 2]]) {
        let (tiling, tile) = (feature / self.per_tiling as usize, feature as u32 % self.per_tiling);
        for ruler in &self.rulers {
            let units = f64::from(tile / ruler.stride % self.along) * self.tilings as f64;
            let low = ruler.origin + units - f64::from(ruler.shifts[tiling / 8][tiling % 8]);
            ranges[ruler.axis] = [low / ruler.scale, (low + self.tilings as f64) / ruler.scale];
        }
    }
}
