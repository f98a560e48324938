//! An agent's documents: read into passages, and searched.

mod classifier;
pub mod crawl;
mod examples;
mod index;
pub mod read;
mod vectors;
mod words;

pub use self::examples::Examples;
pub use self::index::{Hit, Index, Stock};
pub use self::vectors::{Vector, Vectors};
pub use self::words::{terms, terms_in_own_language};
