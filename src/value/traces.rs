//! Eligibility traces over a representation's weights.
//!
//! Every trace fades by the same factor, so each is stored divided by one shared `scale`. Every weight
//! moves by the same amount times its trace, so that too can be kept as one number, `owed`, and paid later.

/// A trace that has faded below this is dropped.
const FAINTEST: f64 = 1e-9;

/// How much credit each estimate gets for the next error.
#[derive(Clone, Debug)]
pub struct Traces {
    /// By weight, its trace over `scale`, and whether it is listed. Empty until one is marked.
    scaled: Vec<f64>,
    is_live: Vec<bool>,
    /// The first `count` are the weights that have a trace.
    listed: Vec<u32>,
    count: usize,
    scale: f64,
    /// Each weight is owed this times its entry in `scaled`.
    owed: f64,
}

impl Default for Traces {
    fn default() -> Self {
        Self { scaled: Vec::new(), is_live: Vec::new(), listed: Vec::new(), count: 0, scale: 1.0, owed: 0.0 }
    }
}

impl Traces {
    /// The weights that have a trace, with those traces.
    #[inline]
    pub fn live(&self) -> impl Iterator<Item = (usize, f64)> {
        self.listed[..self.count].iter().map(|&weight| (weight as usize, self.of(weight as usize)))
    }

    /// A weight's trace, which is 0 if it has none.
    #[inline]
    pub fn of(&self, weight: usize) -> f64 {
        self.scaled.get(weight).map_or(0.0, |scaled| scaled * self.scale)
    }

    /// Changes some traces: `change` gets each with its weight's slope. `refund` gets what must be added
    /// to a stored weight, to leave its worth as it was.
    #[inline(always)]
    pub(super) fn mark(
        &mut self,
        weights: usize,
        slopes: impl Iterator<Item = (usize, f64)>,
        change: impl Fn(f64, f64) -> f64,
        mut refund: impl FnMut(usize, f64),
    ) {
        if self.scaled.is_empty() {
            self.scaled = vec![0.0; weights];
            self.is_live = vec![false; weights];
            self.listed = vec![0; weights + 1];
        }
        let (scaled, is_live, listed) =
            (&mut self.scaled[..weights], &mut self.is_live[..weights], &mut self.listed[..]);
        let (mut count, scale, owed) = (self.count, self.scale, self.owed);
        for (weight, slope) in slopes {
            // Whether it is new is a toss-up, so it is written in any case, and then counted or not.
            listed[count] = weight as u32;
            count += usize::from(!std::mem::replace(&mut is_live[weight], true));
            let (old, new) = (scaled[weight], change(scaled[weight] * scale, slope) / scale);
            scaled[weight] = new;
            refund(weight, (old - new) * owed);
        }
        self.count = count;
    }

    /// Multiplies every trace by `factor`. Once the scale is below `smallest`, each weight is paid what it
    /// is owed, and the scale starts again from 1.
    #[inline]
    pub(super) fn fade(&mut self, factor: f64, smallest: f64, pay: impl FnMut(usize, f64)) {
        self.scale *= factor;
        if self.scale < smallest {
            self.rescale(pay);
        }
    }

    #[inline(never)]
    fn rescale(&mut self, mut pay: impl FnMut(usize, f64)) {
        let (scaled, is_live, listed) =
            (&mut self.scaled[..], &mut self.is_live[..], &mut self.listed[..self.count]);
        let (mut kept, scale, owed) = (0, self.scale, self.owed);
        for position in 0..listed.len() {
            let weight = listed[position] as usize;
            pay(weight, scaled[weight] * owed);
            let (trace, stays) = (scaled[weight] * scale, (scaled[weight] * scale).abs() >= FAINTEST);
            (scaled[weight], is_live[weight], listed[kept]) =
                (if stays { trace } else { 0.0 }, stays, weight as u32);
            kept += usize::from(stays);
        }
        self.count = kept;
        self.scale = 1.0;
        self.owed = 0.0;
    }

    /// The same for traces that are never owed anything. Faint ones are dropped soon, since each costs time.
    #[inline]
    pub(super) fn fade_paid(&mut self, factor: f64) {
        self.fade(factor, 0.1, |_, _| {});
    }

    /// Pays every weight `amount` times its trace, now.
    #[inline]
    pub(super) fn pay(&self, amount: f64, mut pay: impl FnMut(usize, f64)) {
        let amount = amount * self.scale;
        self.listed[..self.count]
            .iter()
            .for_each(|&weight| pay(weight as usize, amount * self.scaled[weight as usize]));
    }

    /// Owes every weight that instead, which takes no time however many there are.
    #[inline]
    pub(super) fn owe(&mut self, amount: f64) {
        self.owed += amount * self.scale;
    }

    /// By weight, a number which times the other is what that weight is owed. It may be empty.
    #[inline]
    pub(super) fn debts(&self) -> (&[f64], f64) {
        (&self.scaled, self.owed)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.scaled[..]) + self.is_live.len() + size_of_val(&self.listed[..])
    }
}
