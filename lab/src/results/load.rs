//! From tables to [`Results`], with one pass over each.

use std::borrow::Borrow;
use std::fmt::Debug;
use std::hash::Hash;

use foldhash::HashMap;
use rusqlite::{Connection, Row};
use serde::de::DeserializeOwned;
use spelunk_ir::IdVec;

use super::{Answer, Error, Instance, Known, Limits, Machine, MachineId, Outcome, Record, Results, Run, Tool, Usage};
use crate::Examination;

pub fn results(connection: &Connection, version: i32) -> Result<Results, Error> {
    let suite = rows(connection, "SELECT name, scoring FROM suite", |row| Ok((row.get(0)?, json(row, 1)?)))?;
    let (name, rules) = suite.into_iter().next().unwrap_or_default();
    let tools = IdVec::from(rows(connection, "SELECT * FROM tools ORDER BY name", tool)?);
    let instances = IdVec::from(rows(connection, "SELECT * FROM instances ORDER BY name", instance)?);
    let machines = rows(connection, "SELECT * FROM machines ORDER BY id", machine)?;
    let tool_ids = HashMap::from_iter(tools.entries().map(|(id, it)| (it.name.as_str(), id)));
    let instance_ids = HashMap::from_iter(instances.entries().map(|(id, it)| (it.name.as_str(), id)));
    let machine_ids = HashMap::from_iter(machines.iter().zip(0..).map(|((row, _), id)| (*row, MachineId(id))));

    let known = rows(connection, "SELECT * FROM known ORDER BY instance, examination, question", |row| {
        let instance = find(&instance_ids, text(row, 0)?)?;
        Ok(Known { instance, examination: examination(row, 1)?, answer: answer(row, 2)? })
    })?;
    let formula =
        |row: &Row<'_>| Ok(((find(&instance_ids, text(row, 0)?)?, examination(row, 1)?, row.get(2)?), row.get(3)?));
    let formulas = if version >= 2 { rows(connection, "SELECT * FROM formulas", formula)? } else { Vec::new() };
    let mut answers: HashMap<i64, Vec<Answer>> = HashMap::default();
    rows(connection, "SELECT * FROM answers ORDER BY run, question", |row| {
        answers.entry(row.get(0)?).or_default().push(answer(row, 1)?);
        Ok(())
    })?;
    let mut runs = rows(connection, "SELECT * FROM runs", |row| {
        Ok(Run {
            instance: find(&instance_ids, text(row, 1)?)?,
            examination: examination(row, 2)?,
            tool: find(&tool_ids, text(row, 3)?)?,
            repeat: row.get(4)?,
            machine: find(&machine_ids, &row.get::<_, i64>(5)?)?,
            record: record(row, answers.remove(&row.get::<_, i64>(0)?).unwrap_or_default())?,
        })
    })?;
    runs.sort_by_key(|run| (run.instance, run.examination, run.tool, run.repeat));
    let machines = machines.into_iter().map(|(_, machine)| machine).collect();
    Ok(Results {
        name,
        rules,
        tools,
        instances,
        machines,
        known,
        formulas: formulas.into_iter().collect(),
        runs: runs.into(),
    })
}

fn tool(row: &Row<'_>) -> Result<Tool, Error> {
    Ok(Tool { name: row.get(0)?, version: row.get(1)?, command: json(row, 2)? })
}

fn instance(row: &Row<'_>) -> Result<Instance, Error> {
    let (path, parameters) = (text(row, 2)?.into(), json(row, 3)?);
    Ok(Instance { name: row.get(0)?, model: row.get(1)?, path, parameters, fingerprint: row.get(4)? })
}

fn machine(row: &Row<'_>) -> Result<(i64, Machine), Error> {
    let (host, system, processor, cores) = (row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?);
    Ok((row.get(0)?, Machine { host, system, processor, cores, memory_bytes: count(row, 5)?, harness: row.get(6)? }))
}

fn record(row: &Row<'_>, answers: Vec<Answer>) -> Result<Record, Error> {
    let name = text(row, 6)?;
    let outcome = Outcome::ALL.iter().find(|(_, own)| *own == name).ok_or_else(|| unknown(name))?.0;
    let limits = Limits { seconds: row.get(7)?, memory_bytes: count(row, 8)? };
    let usage = Usage {
        started: count(row, 9)?,
        wall_seconds: row.get(10)?,
        cpu_seconds: row.get(11)?,
        peak_bytes: count(row, 12)?,
        memory: json(row, 13)?,
    };
    Ok(Record { outcome, answers, limits, usage })
}

fn answer(row: &Row<'_>, column: usize) -> Result<Answer, Error> {
    Ok(Answer { question: row.get(column)?, value: row.get(column + 1)? })
}

fn examination(row: &Row<'_>, column: usize) -> Result<Examination, Error> {
    let name = text(row, column)?;
    Examination::named(name).ok_or_else(|| unknown(name))
}

fn rows<T>(
    connection: &Connection,
    query: &str,
    read: impl FnMut(&Row<'_>) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    connection.prepare(query)?.query_and_then([], read)?.collect()
}

fn text<'r>(row: &'r Row<'_>, column: usize) -> Result<&'r str, Error> {
    row.get_ref(column)?.as_str().map_err(|error| Error::Damaged(error.to_string()))
}

fn count(row: &Row<'_>, column: usize) -> Result<u64, Error> {
    Ok(row.get::<_, i64>(column)?.cast_unsigned())
}

fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T, Error> {
    serde_json::from_str(text(row, column)?).map_err(|error| Error::Damaged(error.to_string()))
}

fn find<K, Q, I>(ids: &HashMap<K, I>, key: &Q) -> Result<I, Error>
where
    K: Borrow<Q> + Hash + Eq,
    Q: Hash + Eq + Debug + ?Sized,
    I: Copy,
{
    ids.get(key).copied().ok_or_else(|| unknown(key))
}

fn unknown(name: impl Debug) -> Error {
    Error::Damaged(format!("it refers to {name:?}, which is unknown"))
}
