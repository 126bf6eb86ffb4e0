//! One search over subjects that are split among several databases.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Database, Identification, Search, search::Findings};
use crate::{Error, ErrorKind, Result, Template, fail, threshold::SEARCH_DEPTH};

/// What one shard found. It travels as JSON, after its checksum.
#[derive(Serialize, Deserialize)]
struct Summary {
    /// A hash of the geometry and the probe, which all shards of one search share.
    search: u64,
    shard: usize,
    shards: usize,
    named: usize,
    findings: Findings,
}

const PREFIX: &str = "wolfgate-shard-1";

impl Database {
    /// Searches this database as shard number `shard` of `shards`. The summary is text of up to
    /// about 100 kB, with ids and distances and no template, for [`merge_shards`].
    pub fn search_shard(&self, search: &Search, probe: Template<'_>, shard: usize, shards: usize) -> Result<String> {
        if shard >= shards {
            fail!(BadArgument, "there is no shard {shard} of {shards}: they count from 0");
        }
        let mut hash = Xxh3::new();
        let geometry = self.geometry.to_array().map(u32::to_le_bytes);
        [geometry.as_flattened(), probe.code, probe.mask.unwrap_or_default()].iter().for_each(|part| hash.update(part));
        let findings = self.find(search, &[probe], |_| SEARCH_DEPTH, |findings| findings)?.remove(0);
        let summary = Summary { search: hash.digest(), shard, shards, named: search.named(), findings };
        let json = serde_json::to_string(&summary).map_err(std::io::Error::from)?;
        Ok(format!("{PREFIX} {:016x} {json}", xxh3_64(json.as_bytes())))
    }
}

/// Gives exactly the answer that one database of all the shards' subjects would, from every shard's
/// summary in any order. A missing one is an error, never "no match".
pub fn merge_shards(search: &Search, summaries: &[&str]) -> Result<Identification> {
    search.check()?;
    let parsed = summaries.iter().enumerate().map(|(index, text)| {
        parse(text).ok_or_else(|| Error::new(ErrorKind::BadShard, format!("summary {index} is missing or damaged")))
    });
    let mut summaries = parsed.collect::<Result<Vec<_>>>()?;
    summaries.sort_by_key(|summary| summary.shard);
    let Some(&Summary { search: hash, shards, .. }) = summaries.first() else {
        fail!(BadShard, "every shard is missing");
    };
    if summaries.iter().any(|summary| (summary.search, summary.shards) != (hash, shards)) {
        fail!(BadShard, "the summaries are from different searches");
    }
    if let Some(pair) = summaries.windows(2).find(|pair| pair[0].shard == pair[1].shard) {
        fail!(BadShard, "shard {} is given twice", pair[0].shard);
    }
    if let Some(missing) = (0..shards).find(|&shard| summaries.get(shard).is_none_or(|summary| summary.shard != shard))
    {
        fail!(BadShard, "shard {missing} of {shards} is missing");
    }
    let mut all = Findings::default();
    for Summary { shard, named, findings, .. } in summaries {
        if named < search.named() {
            fail!(BadShard, "shard {shard} was asked for fewer candidates than the merge is");
        }
        all.recapture |= findings.recapture;
        all.subjects += findings.subjects;
        all.distances.extend(findings.distances);
        all.named.extend(findings.named);
    }
    all.distances.sort_by(f64::total_cmp);
    all.distances.truncate(SEARCH_DEPTH);
    all.keep_named(search.named());
    Ok(all.decide(search))
}

fn parse(text: &str) -> Option<Summary> {
    let (checksum, json) = text.strip_prefix(PREFIX)?.trim().split_once(' ')?;
    if u64::from_str_radix(checksum, 16).ok()? != xxh3_64(json.as_bytes()) {
        return None;
    }
    serde_json::from_str(json).ok().filter(|Summary { shard, shards, named, findings, .. }| {
        let Findings { subjects, distances, .. } = findings;
        let complete = distances.len() == SEARCH_DEPTH.min(*subjects) && findings.named.len() == *named.min(subjects);
        shard < shards && *subjects <= u32::MAX as usize && complete
    })
}
