//! The checker against the reference semantics, on seeded random models.

mod coloured;
mod explore;
