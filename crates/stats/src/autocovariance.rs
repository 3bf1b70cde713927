//! Autocovariances of equally long chains, computed only as far as they are asked for.

use realfft::RealFftPlanner;

use crate::moments::{dot, mean};

/// Chains whose effective sample size can be estimated.
pub(crate) trait Autocovariance {
    /// The number of draws in each chain.
    fn length(&self) -> usize;

    /// Each chain's mean.
    fn means(&self) -> &[f64];

    /// The sum, over all chains, of the products of centred draws `lag` apart.
    fn lagged_products(&mut self, lag: usize) -> f64;
}

/// Chains of real numbers.
pub(crate) struct Series {
    centred: Vec<f64>,
    length: usize,
    means: Vec<f64>,
    all_lags: Option<Vec<f64>>,
}

impl Series {
    /// About as many lags as cost, one at a time, what a Fourier transform of all of them does.
    const DIRECT_LAGS: usize = 128;

    /// Takes chains of `length` draws, laid end to end.
    pub fn new(mut values: Vec<f64>, length: usize) -> Self {
        let means: Vec<f64> = values.chunks(length).map(mean).collect();
        for (chain, centre) in values.chunks_mut(length).zip(&means) {
            chain.iter_mut().for_each(|value| *value -= centre);
        }
        Self {
            centred: values,
            length,
            means,
            all_lags: None,
        }
    }
}

impl Autocovariance for Series {
    fn length(&self) -> usize {
        self.length
    }

    fn means(&self) -> &[f64] {
        &self.means
    }

    fn lagged_products(&mut self, lag: usize) -> f64 {
        if lag < Self::DIRECT_LAGS {
            let chains = self.centred.chunks(self.length);
            return chains.map(|chain| dot(chain, &chain[lag..])).sum();
        }
        self.all_lags
            .get_or_insert_with(|| products_at_all_lags(&self.centred, self.length))[lag]
    }
}

/// The inverse transform of the chains' summed power spectra, padded against wrapping round.
fn products_at_all_lags(centred: &[f64], length: usize) -> Vec<f64> {
    const PLANNED: &str = "the buffers come from the plan, and a power spectrum is real";
    let padded = (2 * length).next_power_of_two();
    let mut planner = RealFftPlanner::<f64>::new();
    let forward = planner.plan_fft_forward(padded);
    let mut signal = forward.make_input_vec();
    let mut spectrum = forward.make_output_vec();
    let mut power = forward.make_output_vec();
    for chain in centred.chunks(length) {
        signal[..length].copy_from_slice(chain);
        signal[length..].fill(0.0);
        forward.process(&mut signal, &mut spectrum).expect(PLANNED);
        for (total, wave) in power.iter_mut().zip(&spectrum) {
            total.re += wave.norm_sqr() / padded as f64;
        }
    }
    let inverse = planner.plan_fft_inverse(padded);
    inverse.process(&mut power, &mut signal).expect(PLANNED);
    signal
}

/// Chains of zeros and ones, packed so that a lag costs one bit count per 64 draws.
pub(crate) struct Indicators {
    chains: Vec<Vec<u64>>,
    length: usize,
    means: Vec<f64>,
}

impl Indicators {
    /// Marks the values that are at most `limit`, in chains of `length` draws laid end to end.
    pub fn at_most(values: &[f64], length: usize, limit: f64) -> Self {
        let pack = |block: &[f64]| {
            let bits = block.iter().rev().map(|&value| u64::from(value <= limit));
            bits.fold(0, |word, bit| word << 1 | bit)
        };
        // A last word of zeros lets a shifted read run past the end.
        let chains: Vec<Vec<u64>> = values
            .chunks(length)
            .map(|chain| chain.chunks(64).map(pack).chain([0]).collect())
            .collect();
        let share = |words: &Vec<u64>| ones_before(words, length) / length as f64;
        let means = chains.iter().map(share).collect();
        Self {
            chains,
            length,
            means,
        }
    }
}

fn ones_before(words: &[u64], end: usize) -> f64 {
    let last = words[end / 64] & ((1 << (end % 64)) - 1);
    let ones = words[..end / 64].iter().chain([&last]);
    ones.map(|word| u64::from(word.count_ones())).sum::<u64>() as f64
}

impl Autocovariance for Indicators {
    fn length(&self) -> usize {
        self.length
    }

    fn means(&self) -> &[f64] {
        &self.means
    }

    fn lagged_products(&mut self, lag: usize) -> f64 {
        let pairs = self.length - lag;
        let of_chain = |(words, &mean): (&Vec<u64>, &f64)| {
            let later = words[lag / 64..].array_windows().map(|&[low, high]| {
                ((u128::from(high) << 64 | u128::from(low)) >> (lag % 64)) as u64
            });
            let both = words.iter().zip(later).map(|(a, b)| (a & b).count_ones());
            let first = ones_before(words, pairs);
            let second = mean * self.length as f64 - ones_before(words, lag);
            both.map(u64::from).sum::<u64>() as f64 + mean * (mean * pairs as f64 - first - second)
        };
        self.chains.iter().zip(&self.means).map(of_chain).sum()
    }
}
