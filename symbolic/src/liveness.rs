//! Whether every transition of a net can always fire again.

use spelunk_ir::Expr;
use spelunk_runtime::Cutoff;

use crate::space::{Space, States};

impl Space<'_> {
    /// The position of a transition that is not live, and states from which it never fires. No guard may fault.
    pub fn mortal_transition(&mut self) -> Result<Option<(usize, States)>, Cutoff> {
        let (model, deadlocks) = (self.engine.model, self.deadlocks()?);
        let transitions = model.transitions();
        if !deadlocks.is_empty() && !transitions.is_empty() {
            return Ok(Some((0, deadlocks)));
        }
        // Where the start can be reached again, so can every state, and one fixpoint does for all transitions.
        let initial = self.initial()?;
        let is_reversible = self.cut_off_from(&initial)?.is_empty();
        for (position, transition) in transitions.iter().enumerate() {
            let is_enabled = Expr::Or(transition.commands().map(|id| model.commands[id].enabled()).collect());
            let is_enabled = self.engine.translate(&is_enabled).0;
            if is_reversible && self.is_ever(is_enabled)? {
                continue;
            }
            let enabling = self.filter(is_enabled, &self.all())?;
            let dead = self.cut_off_from(&enabling)?;
            if !dead.is_empty() {
                return Ok(Some((position, dead)));
            }
        }
        Ok(None)
    }
}
