//! Results as the JSON that the program prints.

use serde_json::{Value, json};

use crate::{
    Backend, Count, Doubt, Exploration, FaultReport, Figure, Outcome, Report, Source, Stop, Technique, Unbounded, Usage,
};

impl Exploration {
    /// What `spelunk explore --json` prints about it.
    pub fn to_json(&self) -> Value {
        let Self { counts, stopped, store, usage, .. } = self;
        let mut json = json!({
            "states": counts.states,
            "transitions": counts.transitions,
            "deadlocks": counts.deadlocks,
            "depth": counts.depth,
            "complete": stopped.is_none(),
            "stopped": stopped.as_ref().map(Stop::name),
            "max_token_in_place": self.max_token_in_place,
            "max_token_per_marking": self.max_token_per_marking,
            "backend": if self.backend == Backend::Native { "native" } else { "interpret" },
            "store": self.store_name,
            "threads": usage.threads,
            "state_bits": self.state_bits,
            "widenings": usage.widenings,
            "store_bytes": store.as_ref().map_or(0, |store| store.allocated_bytes),
            "queue_bytes": usage.queue_bytes,
            "peak_bytes": usage.peak_bytes,
            "expected_missed": store.as_ref().and_then(|store| store.expected_missed),
        });
        add_usage(&mut json, usage);
        stopped.iter().for_each(|stop| add_stop(&mut json, stop, &self.source));
        json
    }
}

impl Count {
    /// What `spelunk count --json` prints about it. A figure is a string of digits, since it may have thousands.
    pub fn to_json(&self) -> Value {
        let digits = |figure| self.get(figure).map(ToString::to_string);
        let mut json = json!({
            "states": digits(Figure::States),
            "transitions": digits(Figure::Transitions),
            "deadlocks": digits(Figure::Deadlocks),
            "max_token_in_place": digits(Figure::MaxTokenInPlace),
            "max_token_per_marking": digits(Figure::MaxTokenPerMarking),
            "complete": self.is_complete(),
            "stopped": self.stopped.as_ref().map(Doubt::name),
            "technique": self.technique.map(Technique::name),
            "peak_bytes": self.usage.peak_bytes,
        });
        add_usage(&mut json, &self.usage);
        if let Some(Doubt::Stopped(stop)) = &self.stopped {
            add_stop(&mut json, stop, &self.source);
        }
        json
    }
}

impl Report {
    /// What `spelunk check --json` prints about it.
    pub fn to_json(&self) -> Value {
        let first_doubt = self.results.iter().find_map(Outcome::doubt);
        let mut json = json!({
            "stopped": if self.has_fault() { Some("fault") } else { first_doubt.map(Doubt::name) },
            "results": Vec::from_iter(self.results.iter().map(outcome)),
            "fault": self.faults().first().map(|report| fault(report, &self.source)),
            "warnings": Vec::from_iter(self.warnings.iter().map(|warning| &warning.message)),
            "peak_bytes": self.usage.peak_bytes,
        });
        add_usage(&mut json, &self.usage);
        json
    }
}

fn outcome(outcome: &Outcome) -> Value {
    let pump = match outcome.doubt() {
        Some(Doubt::Stopped(Stop::Unbounded(proof))) => Some(proof),
        _ => outcome.unbounded.as_ref(),
    };
    json!({
        "name": outcome.name,
        "kind": outcome.kind,
        "formula": outcome.formula,
        "holds": outcome.holds(),
        "technique": outcome.technique.map(Technique::name),
        "aids": Vec::from_iter(outcome.aids.iter().map(|aid| aid.name())),
        "bound": outcome.bound,
        "at_least": outcome.at_least,
        "stopped": outcome.doubt().map(Doubt::name),
        "reason": outcome.doubt().map(crate::reason),
        "culprits": outcome.culprits,
        "unbounded": pump.map(unbounded),
        "states": outcome.states,
        "trace": outcome.trace,
        "more_traces": outcome.more_traces,
    })
}

fn unbounded(proof: &Unbounded) -> Value {
    json!({"place": proof.place, "prefix": proof.prefix, "cycle": proof.cycle})
}

fn fault(FaultReport { fault, trace, .. }: &FaultReport, source: &Source) -> Value {
    json!({"message": fault.to_string(), "label": fault.label, "file": source.name(), "line": fault.line, "trace": trace})
}

/// Adds the fault or the pump that has ended a count, if one has.
fn add_stop(json: &mut Value, stop: &Stop, source: &Source) {
    match stop {
        Stop::Fault(report) => json["fault"] = fault(report, source),
        Stop::Unbounded(proof) => json["unbounded"] = unbounded(proof),
        _ => {}
    }
}

/// Adds the times, and the fields that only runs with checkpoints or on a cluster have.
fn add_usage(json: &mut Value, usage: &Usage) {
    json["seconds"] = json!({
        "load": usage.load_time.as_secs_f64(),
        "compile": usage.compile_time.as_secs_f64(),
        "search": usage.search_time.as_secs_f64(),
    });
    if let Some(checkpoints) = usage.checkpoints {
        json["resumed_from"] = usage.resumed_from.into();
        json["checkpoints"] = checkpoints.into();
    }
    if let Some(processes) = usage.processes {
        let ranks = usage.ranks.iter();
        json["processes"] = processes.into();
        json["ranks"] = ranks
            .map(|rank| json!({"states": rank.states, "store_bytes": rank.store_bytes, "sent_bytes": rank.sent_bytes}))
            .collect();
        json["lost_rank"] = usage.lost_rank.into();
    }
}
