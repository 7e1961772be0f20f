//! A slot for what has been computed from a model. It hides the type of that, so that a model knows no analysis.

use std::any::Any;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::OnceLock;

/// Where a model keeps its [analyses](crate::analyses). A clone is empty, and all are equal.
#[derive(Default)]
pub struct Cache(OnceLock<Box<dyn Any + Send + Sync + UnwindSafe + RefUnwindSafe>>);

impl Cache {
    pub(crate) fn get_or_init<T: Any + Send + Sync + UnwindSafe + RefUnwindSafe>(&self, new: impl FnOnce() -> T) -> &T {
        let content: &dyn Any = &**self.0.get_or_init(|| Box::new(new()));
        content.downcast_ref().expect("only the analyses fill a cache")
    }
}

impl Clone for Cache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Cache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Cache {}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Cache")
    }
}
