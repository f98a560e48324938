//! Search by meaning. A bit per dimension picks the candidates, and a byte per dimension ranks them.

use num_traits::ToPrimitive;

const CANDIDATES: usize = 400;
/// The first 768 dimensions are enough to pick candidates by.
const SIGN_WORDS: usize = 12;

/// A direction, with its largest part scaled to 127.
#[derive(Debug, Clone)]
pub struct Vector(Vec<i8>);

pub struct Vectors {
    /// With the number of its passage.
    all: Vec<(usize, Vector)>,
    /// Vectors of one model share a lean, which would leave most of their signs alike.
    mean: Vec<i64>,
    signs: Vec<u64>,
}

impl Vector {
    pub fn of(parts: &[f32]) -> Self {
        let largest = parts.iter().fold(f32::MIN_POSITIVE, |largest, part| largest.max(part.abs()));
        Self(parts.iter().map(|part| (part / largest * 127.0).round().to_i8().unwrap_or_default()).collect())
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self(bytes.into_iter().map(u8::cast_signed).collect())
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0.into_iter().map(i8::cast_unsigned).collect()
    }

    fn cosine(&self, other: &Self) -> f64 {
        let dot = |one: &Self, other: &Self| {
            f64::from(one.0.iter().zip(&other.0).map(|(a, b)| i32::from(*a) * i32::from(*b)).sum::<i32>())
        };
        dot(self, other) / (dot(self, self) * dot(other, other)).sqrt().max(1.0)
    }

    fn signs(&self, mean: &[i64]) -> impl Iterator<Item = u64> {
        let word = |(parts, means): (&[i8], &[i64])| {
            parts.iter().zip(means).fold(0, |bits, (part, mean)| bits << 1 | u64::from(i64::from(*part) > *mean))
        };
        self.0.chunks(64).zip(mean.chunks(64)).take(SIGN_WORDS).map(word)
    }
}

impl Vectors {
    pub fn new(mut all: Vec<(usize, Vector)>) -> Option<Self> {
        let dimensions = all.last()?.1.0.len();
        all.retain(|(_, vector)| vector.0.len() == dimensions);
        let mut mean = vec![0; dimensions];
        for (_, vector) in &all {
            mean.iter_mut().zip(&vector.0).for_each(|(sum, part)| *sum += i64::from(*part));
        }
        let count = i64::try_from(all.len()).ok()?;
        mean.iter_mut().for_each(|sum| *sum /= count);
        let signs = all.iter().flat_map(|(_, vector)| vector.signs(&mean)).collect();
        Some(Self { all, mean, signs })
    }

    /// Passages with their cosines, the nearest first.
    pub(super) fn nearest(&self, query: &Vector, most: usize) -> Vec<(usize, f64)> {
        if query.0.len() != self.mean.len() || self.mean.is_empty() {
            return Vec::new();
        }
        let wanted: Vec<_> = query.signs(&self.mean).collect();
        let distance = |signs: &[u64]| signs.iter().zip(&wanted).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>();
        let mut candidates: Vec<_> = self.signs.chunks(wanted.len()).map(distance).zip(&self.all).collect();
        if candidates.len() > CANDIDATES {
            candidates.select_nth_unstable_by_key(CANDIDATES, |(distance, _)| *distance);
            candidates.truncate(CANDIDATES);
        }
        let mut ranked: Vec<_> = candidates.into_iter().map(|(_, (passage, vector))| (*passage, vector.cosine(query))).collect();
        ranked.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        ranked.truncate(most);
        ranked
    }
}
