//! A profile as JSON. A quotient of nothing is `null`.

use serde_json::{Value, json};
use spelunk::{Cutoff, Exploration};

use super::compare::{Comparison, Row};
use super::traffic::Traffic;
use super::variants::Variant;
use super::{Report, limits, ratio, setup};
use spelunk::laboratory::split::{Slice, split};

/// Shares are multiples of one over this power of two, so they print in full and add up exactly in any order.
const SHARE_STEPS: u32 = 1 << 14;

pub fn report(report: &Report) -> Value {
    let Report { profile, comparison, .. } = report;
    let Exploration { counts, phases, store, source, .. } = &profile.exploration;
    let split = split(&phases.unwrap_or_default(), SHARE_STEPS);
    let (parts, phases) = (split.iter().map(|(part, _)| part), split.iter().flat_map(|(_, phases)| phases));
    let cost = |slice: &Slice| {
        let cost = json!({
            "share": slice.share,
            "seconds": slice.time.as_secs_f64(),
            "ns_per_state": slice.nanos_per(counts.states),
            "ns_per_edge": slice.nanos_per(counts.transitions),
        });
        (slice.name, cost)
    };
    let mut json = profile.to_json();
    json["parameters"] = json!(source.parameters());
    setup::fields(report).into_iter().for_each(|(name, value)| json[name] = value);
    json["share"] = parts.clone().map(|part| (part.name, part.share)).collect();
    json["parts"] = parts.map(cost).collect();
    json["phases"] = phases.map(cost).collect();
    json["storage"] = json!(store.as_ref().map(|store| json!({
        "structure": store.structure,
        "used_bytes_per_state": ratio(store.used_bytes as f64, counts.states as f64),
        "allocated_bytes_per_state": ratio(store.allocated_bytes as f64, counts.states as f64),
        "load": store.load,
        "probes_per_insert": ratio(store.probes as f64, store.inserts as f64),
        "ns_per_probe": limits::store_probe(&profile.exploration),
        "ns_per_bare_probe": report.bare_probe,
        "growths": store.growths,
        "skipped_edges": profile.skipped,
        "skipped_share": ratio(profile.skipped as f64, counts.transitions as f64),
    })));
    json["serial"] = json!(profile.wall.map(|wall| json!({
        "seconds": wall.serial.as_secs_f64(),
        "share": limits::serial_share(wall),
        "most_speedup": limits::most_speedup(wall),
    })));
    if let Some(Traffic { communication, sent_bytes, bytes_per_edge, balance }) = Traffic::of(&profile.exploration) {
        json["cluster"] = json!({
            "communication": communication,
            "sent_bytes": sent_bytes,
            "bytes_per_edge": bytes_per_edge,
            "balance": balance,
        });
    }
    if let Some(comparison) = comparison {
        json["compare"] = json!({
            "stopped": comparison.stopped.map(Cutoff::name),
            "agree": comparison.agrees(),
            "rows": Value::from_iter(comparison.rows.iter().map(|compared| row(compared, comparison))),
        });
    }
    json
}

pub fn row(row: &Row, comparison: &Comparison) -> Value {
    let Variant { name, against, .. } = &row.variant;
    let exploration = match row.outcome() {
        Ok(exploration) => exploration,
        Err(error) => return json!({"name": name, "error": error.to_string()}),
    };
    let mut json = json!({
        "name": name,
        "search_seconds": row.wall().map(|wall| wall.least),
        "repeats": row.repeats(),
        "wall_seconds": row.wall(),
        "cpu_seconds": row.processor(),
        "ratio": comparison.ratio(row),
        "against": against.as_ref().map(|name| json!({"name": name, "ratio": comparison.fair_ratio(row)})),
        "disagrees": comparison.disagrees(row),
    });
    let mut explored = exploration.to_json();
    let fields = "states transitions deadlocks stopped threads backend store state_bits store_bytes queue_bytes";
    fields.split(' ').for_each(|field| json[field] = explored[field].take());
    json
}
