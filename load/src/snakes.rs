//! ABCD and the other nets of SNAKES, whose models grow when a search needs more of them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use spelunk_ir::Diagnostic;
use spelunk_runtime::{Control, Cutoff};
use spelunk_snakes::net::Net;
use spelunk_snakes::{Legend, Reading, Unfinished, Unfolder, Unfolding, abcd, pnml};

use crate::{Format, LoadError, LoadOptions, Loaded, Remark, idle_options, keep_marking};

/// A net with Python's values, and its widest unfolding so far. All its models share this.
#[derive(Debug)]
pub struct Growing {
    /// The net.
    pub net: Arc<Net>,
    state: Mutex<(Unfolder, Unfolding)>,
}

impl Growing {
    fn state(&self) -> MutexGuard<'_, (Unfolder, Unfolding)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Looks up what names in formulas and traces stand for.
    pub fn with_legend<R>(&self, read: impl FnOnce(&Legend) -> R) -> R {
        read(self.state().0.legend())
    }
}

impl Loaded {
    /// The same with the widest unfolding so far, if that is another.
    pub fn latest(&self) -> Option<Self> {
        let latest = self.growing.as_ref()?.state().1.clone();
        (!Arc::ptr_eq(&latest.model, &self.model)).then(|| self.unfolded(latest))
    }

    /// The same with a wider unfolding, which covers a reachable `marking`: places, colours and their tokens.
    pub fn widened(&self, marking: Option<&[(&str, &str, u64)]>, control: &Control) -> Result<Self, LoadError> {
        let Some(growing) = &self.growing else { return Ok(self.clone()) };
        let (unfolder, latest) = &mut *growing.state();
        if Arc::ptr_eq(&latest.model, &self.model) {
            unfolder.widen(marking.map(|marking| marking.iter().copied()));
            *latest = unfold(unfolder, control)?;
        }
        Ok(self.unfolded(latest.clone()))
    }

    fn unfolded(&self, unfolding: Unfolding) -> Self {
        Self { has_horizon: unfolding.has_horizon(), model: unfolding.model, net: unfolding.net, ..self.clone() }
    }
}

fn unfold(unfolder: &mut Unfolder, control: &Control) -> Result<Unfolding, LoadError> {
    unfolder.unfold(&|| control.check().is_ok()).map_err(|unfinished| match unfinished {
        Unfinished::Stopped => control.check().err().unwrap_or(Cutoff::Interrupt).into(),
        too_large => LoadError::Unfolding(too_large),
    })
}

/// Unfolds a net that has been made in code.
pub fn snakes_net(name: &str, net: Net, dialect: &str, options: &LoadOptions) -> Result<Loaded, LoadError> {
    keep_marking(options, "a net with Python's values")?;
    let format = Format::Net { dialect: dialect.into(), arcs: net.arc_count(), ignored: Vec::new() };
    let mut unfolder = Unfolder::new(name, net, options.interpreter.clone());
    let unfolding = unfold(&mut unfolder, &options.control)?;
    let growing = Growing { net: unfolder.net().clone(), state: (unfolder, unfolding.clone()).into() };
    Ok(Loaded { growing: Some(growing.into()), ..Loaded::new(unfolding.model.clone(), format) }.unfolded(unfolding))
}

pub(crate) fn abcd(name: &str, bytes: &[u8], options: &LoadOptions) -> Result<Loaded, LoadError> {
    let settings = Vec::from_iter(options.settings.iter().map(|setting| {
        let value = options.expressions.get(&setting.name).unwrap_or(&setting.value);
        (setting.name.as_str(), value.as_str())
    }));
    let mut loaded =
        read(name, bytes, "ABCD", options, |text| abcd::read(text, &settings, options.interpreter.clone()))?;
    let unused = settings.iter().filter(|(name, _)| !loaded.model.source.parameters.contains_key(*name));
    let warnings =
        unused.map(|(name, _)| Remark::Plain(format!("there is no `const {name}`, so setting it has no effect")));
    loaded.warnings.extend(warnings.chain(idle_options(&LoadOptions { settings: Vec::new(), ..options.clone() })));
    Ok(loaded)
}

/// It never gets an interpreter, since that would run what the file says.
pub(crate) fn pnml(name: &str, bytes: &[u8], options: &LoadOptions) -> Result<Loaded, LoadError> {
    let options = LoadOptions { interpreter: None, ..options.clone() };
    let mut loaded = read(name, bytes, "PNML from SNAKES, net with Python's values", &options, pnml::read)?;
    loaded.warnings.extend(idle_options(&options));
    Ok(loaded)
}

fn read(
    name: &str,
    bytes: &[u8],
    dialect: &str,
    options: &LoadOptions,
    reader: impl FnOnce(&str) -> Result<Reading, Diagnostic>,
) -> Result<Loaded, LoadError> {
    let text: Arc<str> = encoding_rs::UTF_8.decode(bytes).0.into();
    let at = |diagnostic| Remark::At { diagnostic, text: text.clone() };
    let reading = reader(&text).map_err(|error| LoadError::Notation(at(error)))?;
    Ok(Loaded {
        warnings: reading.warnings.into_iter().map(at).collect(),
        ..snakes_net(name, reading.net, dialect, options)?
    })
}
