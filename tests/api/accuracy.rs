//! Error rates on NIST's real scores and on the synthetic irises in `../shared/data`.
//! With `--nocapture`, these print the tables of `docs/accuracy.md`.
#![cfg(feature = "cli")]

use std::{fs, io::Read};

use base64::prelude::*;
use fastrand::Rng;
use wolfgate::{
    Geometry, Order, Rule, TemplateBuf,
    ffi::{scores::wolfgate_profile, verify::wolfgate_compare},
};

use crate::{
    common::{c_program, shared_data, stdout},
    naive::without,
    sdk::*,
};

const DELTAS: [f64; 3] = [0.01, 0.001, 0.0001];
/// The closest subjects that an impostor claims. The test checks that the farthest is never opened.
const TRIED: usize = 16;

/// Similarities: a row for each probe, with its mate on the diagonal.
struct Matrix {
    name: &'static str,
    scores: Vec<Vec<f64>>,
    /// For each probe, every template's profile from the other probes.
    profiles: Vec<Vec<wolfgate_profile>>,
}

fn nist(name: &'static str) -> Matrix {
    let text = fs::read_to_string(shared_data(&format!("scores/bssr1_{name}.csv"))).unwrap();
    let scores: Vec<Vec<f64>> =
        text.lines().map(|line| line.split(',').map(|it| it.parse().unwrap()).collect()).collect();
    let columns: Vec<Vec<f64>> =
        (0..scores.len()).map(|column| scores.iter().map(|row| row[column]).collect()).collect();
    let profile = |probe: usize, template: usize| {
        let mut column = columns[template].clone();
        (column[probe], column[template]) = (-1.0, -1.0);
        // One face failed against every probe, so it has no profile, and no score to use one on.
        if column.iter().all(|&score| score < 0.0) {
            wolfgate_profile { mean: 0.0, spread: 0.0 }
        } else {
            profile(&column)
        }
    };
    let profiles = (0..scores.len()).map(|probe| (0..scores.len()).map(|it| profile(probe, it)).collect()).collect();
    Matrix { name, scores, profiles }
}

/// Whether a probe opens the first of `subjects`, with the others as its cohort.
fn opens(fingers: &[&Matrix], profiled: bool, policy: &Policy, probe: usize, subjects: &[usize]) -> bool {
    let pick = |matrix: &&Matrix| -> (Vec<_>, Vec<_>) {
        subjects.iter().map(|&it| (matrix.scores[probe][it], matrix.profiles[probe][it])).unzip()
    };
    let picked: Vec<_> = fingers.iter().map(pick).collect();
    let sets: Vec<_> =
        picked.iter().map(|(scores, profiles)| (&scores[..], profiled.then_some(&profiles[..]))).collect();
    match sets[..] {
        [(scores, None)] => policy.scores(scores[0], &scores[1..], Order::HigherIsCloser).accepted == 1,
        _ => unwrap(policy.sets(&sets)).accepted == 1,
    }
}

/// The order in which the subjects would be opened, which spares trying every claim.
fn closest_first(matrix: &Matrix, profiled: bool, probe: usize, subjects: &[usize]) -> Vec<usize> {
    let profiles = &matrix.profiles[probe];
    let mut spreads: Vec<f64> = subjects.iter().map(|&it| profiles[it].spread).collect();
    let typical = *spreads.select_nth_unstable_by(subjects.len() / 2, f64::total_cmp).1;
    let closeness = |index: usize| match (matrix.scores[probe][subjects[index]], profiles[subjects[index]]) {
        (-1.0, _) => f64::NEG_INFINITY,
        (score, profile) if profiled => (score - profile.mean) / profile.spread.max(typical),
        (score, _) => score,
    };
    let mut order: Vec<usize> = (0..subjects.len()).collect();
    order.sort_by(|&a, &b| closeness(b).total_cmp(&closeness(a)));
    order
}

/// The false non-match rate, and the false match rate with an impostor's own mate left out.
fn error_rates(fingers: &[&Matrix], profiled: bool, policy: &Policy) -> (f64, f64) {
    let (people, mut missed, mut opened) = (fingers[0].scores.len(), 0, 0);
    let everyone: Vec<usize> = (0..people).collect();
    for probe in 0..people {
        let claim = |subjects: &[usize], index| [&subjects[index..], &subjects[..index]].concat();
        missed += usize::from(!opens(fingers, profiled, policy, probe, &claim(&everyone, probe)));
        let others = without(&everyone, probe);
        let passes = |&index: &usize| opens(fingers, profiled, policy, probe, &claim(&others, index));
        opened += match fingers {
            [matrix] => closest_first(matrix, profiled, probe, &others).into_iter().take_while(passes).count(),
            _ => (0..people - 1).filter(passes).count(),
        };
    }
    (missed as f64 / people as f64, opened as f64 / (people * (people - 1)) as f64)
}

/// The false non-matches of the loosest fixed threshold whose false matches are within the rate.
fn tuned_fixed(genuine: &[f64], mut impostor: Vec<f64>, rate: f64) -> f64 {
    impostor.sort_by(|a, b| b.total_cmp(a));
    let threshold = impostor[(rate * impostor.len() as f64) as usize];
    genuine.iter().filter(|&&score| score <= threshold).count() as f64 / genuine.len() as f64
}

fn cell((missed, opened): (f64, f64), delta: f64) -> String {
    format!("{:.2}% ({:.2})", 100.0 * missed, opened / delta)
}

#[test]
#[ignore = "needs ../shared"]
fn nist_scores() {
    // The false non-matches to beat at 0.001 and 0.0001, in percent, to one decimal.
    let goals = [("finger_left", [16.6, 21.9]), ("finger_right", [8.7, 14.7]), ("face_c", [15.9, 25.7])];
    let matrices = goals.map(|(name, _)| nist(name));
    let mut strictest = Vec::new();
    println!("| Data | Delta | Fixed | Default | Default, with profiles | Gaussian |");
    for (matrix, (_, goal)) in matrices.iter().zip(goals) {
        let genuine: Vec<f64> = matrix.scores.iter().zip(0..).map(|(row, probe)| row[probe]).collect();
        let impostor: Vec<f64> = matrix.scores.iter().zip(0..).flat_map(|(row, probe)| without(row, probe)).collect();
        for (delta, goal) in DELTAS.into_iter().zip([100.0, goal[0], goal[1]]) {
            let fixed = tuned_fixed(&genuine, impostor.clone(), delta);
            let [plain, profiled] =
                [false, true].map(|profiled| error_rates(&[matrix], profiled, &Policy::adaptive(delta)));
            let gaussian = error_rates(&[matrix], false, &Policy::new(Rule::Gaussian, delta));
            let cells = [plain, profiled, gaussian].map(|rates| cell(rates, delta)).join(" | ");
            println!("| {} | {delta} | {:.2}% | {cells} |", matrix.name, 100.0 * fixed);
            assert!(plain.1 <= delta && profiled.1 <= delta);
            assert!(profiled.0 <= fixed && (1000.0 * profiled.0).round() / 10.0 <= goal);
            assert!(delta != 0.001 || 100.0 * plain.0 < goal);
            strictest.extend((delta == 0.0001).then_some([plain.0, profiled.0]));
        }
    }
    let fused = [false, true].map(|profiled| error_rates(&[&matrices[0], &matrices[1]], profiled, DEFAULT));
    println!("| both fingers | 0.0001 | | {} | {} | |", cell(fused[0], 1e-4), cell(fused[1], 1e-4));
    for (kind, (missed, opened)) in fused.into_iter().enumerate() {
        assert!(opened <= 1e-4 && missed <= 0.7 * strictest[0][kind].min(strictest[1][kind]));
    }
}

/// Five captures of each of 425 eyes, in order.
fn synthetic() -> Vec<TemplateBuf> {
    let mut archive = zip::ZipArchive::new(fs::File::open(shared_data("iris/synthetic_425x5.npz")).unwrap()).unwrap();
    let [codes, masks] = ["codes.npy", "masks.npy"].map(|name| {
        let mut bytes = Vec::new();
        archive.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
        bytes.split_off(bytes.len() - 2125 * 16384)
    });
    let captures = codes.chunks(16384).zip(masks.chunks(16384));
    captures
        .map(|(code, mask)| TemplateBuf::from_fn(Geometry::OPEN_IRIS, |bit| (mask[bit] == 1).then_some(code[bit] == 1)))
        .collect()
}

fn raw_distance(a: &TemplateBuf, b: &TemplateBuf) -> f64 {
    let (geometry, fixed) = (Geometry::OPEN_IRIS.into(), Policy::new(Rule::Fixed, 0.3));
    // SAFETY: the arguments are live.
    unwrap(decided(|out| unsafe { wolfgate_compare(&geometry, fixed.0, &raw(a), &raw(b), out) })).distance
}

#[test]
#[ignore = "needs ../shared"]
fn synthetic_irises() {
    let captures = synthetic();
    let firsts: Vec<_> = captures.iter().step_by(5).cloned().collect();
    let (db, policies) = (Db::of(Geometry::OPEN_IRIS, &firsts), DELTAS.map(Policy::adaptive));
    let (mut genuine, mut impostor, mut missed, mut opened) = (Vec::new(), Vec::new(), [0; 3], [0; 3]);
    for (eye, captures) in captures.chunks(5).enumerate() {
        for (policy, missed) in policies.iter().zip(&mut missed) {
            *missed += captures[1..].iter().filter(|probe| !db.accepts(policy, eye, probe)).count();
        }
        // An impostor is not enrolled, or its own template would shield everyone else.
        assert_eq!(db.remove(eye), 0);
        for probe in &captures[1..] {
            let similarities: Vec<f64> = firsts.iter().map(|first| -raw_distance(first, probe)).collect();
            genuine.push(similarities[eye]);
            impostor.extend(without(&similarities, eye));
            let wide = wolfgate::ffi::search::wolfgate_search { candidates: TRIED as u64, ..sized() };
            let nearest = db.identify(&wide, std::slice::from_ref(probe)).remove(0).3;
            let loosest: Vec<_> =
                nearest.iter().enumerate().filter(|(_, it)| db.accepts(&policies[0], &it.0, probe)).collect();
            assert!(loosest.iter().all(|&(rank, _)| rank < TRIED - 1));
            for (policy, opened) in policies.iter().zip(&mut opened) {
                *opened += loosest.iter().filter(|(_, it)| db.accepts(policy, &it.0, probe)).count();
            }
        }
        assert_eq!(db.enroll(eye, &captures[0], UNCHECKED), 0);
    }
    for (index, delta) in DELTAS.into_iter().enumerate() {
        let rates = (missed[index] as f64 / genuine.len() as f64, opened[index] as f64 / impostor.len() as f64);
        let fixed = tuned_fixed(&genuine, impostor.clone(), delta);
        println!("| synthetic irises | {delta} | {:.2}% | | {} | |", 100.0 * fixed, cell(rates, delta));
        assert!(rates.1 <= delta && rates.0 <= fixed && rates.0 <= 0.015);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn false_non_matches_by_cohort_size() {
    let rng = &mut Rng::with_seed(1);
    let population = wolfgate::synthetic::Population::new(1);
    let eyes: Vec<[TemplateBuf; 3]> =
        (0..1002).map(|eye| [0, 1, 2].map(|capture| population.capture(eye, capture))).collect();
    let matrices = ["finger_left", "finger_right", "face_c"].map(nist);
    let mut previous = [1.0; 12];
    println!("| Cohort | Delta | Synthetic irises | Left finger | Right finger | Face |");
    for size in [30, 100, 300, 500] {
        let sites = eyes.chunks_exact(size + 1).map(|site| {
            (site, Db::of(Geometry::OPEN_IRIS, &site.iter().map(|eye| eye[0].clone()).collect::<Vec<_>>()))
        });
        let sites: Vec<_> = sites.collect();
        for (delta, previous) in DELTAS.into_iter().zip(previous.chunks_mut(4)) {
            let policy = &Policy::adaptive(delta);
            let share =
                |passed: Vec<bool>| passed.iter().filter(|&&passed| !passed).count() as f64 / passed.len() as f64;
            let claims = sites.iter().flat_map(|(site, db)| site.iter().zip(0..).map(move |(eye, id)| (db, id, eye)));
            let mut rates = vec![share(
                claims.flat_map(|(db, id, eye)| [1, 2].map(|it| db.accepts(policy, id, &eye[it]))).collect(),
            )];
            rates.extend(matrices.iter().map(|matrix| {
                let claim = |draw: usize| {
                    let probe = draw % 517;
                    let usable = (0..517).filter(|&other| other != probe && matrix.scores[probe][other] >= 0.0);
                    opens(&[matrix], true, policy, probe, &[vec![probe], rng.choose_multiple(usable, size)].concat())
                };
                share((0..517 * 20).map(claim).collect())
            }));
            println!(
                "| {size} | {delta} | {} |",
                rates.iter().map(|rate| format!("{:.1}%", 100.0 * rate)).collect::<Vec<_>>().join(" | ")
            );
            assert!(
                rates.iter().zip(previous.iter()).all(|(now, before)| *now <= before + 0.005),
                "a larger cohort did worse"
            );
            previous.copy_from_slice(&rates);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_real_eye_among_the_synthetic_ones() {
    let json = |name: &str| -> serde_json::Value {
        serde_json::from_slice(&fs::read(shared_data(&format!("formats/open-iris/{name}.json"))).unwrap()).unwrap()
    };
    let real = |name: &str| {
        let [code, mask] =
            ["iris_codes", "mask_codes"].map(|key| BASE64_STANDARD.decode(json(name)[key].as_str().unwrap()).unwrap());
        TemplateBuf { code: code.into(), mask: Some(mask.into()) }
    };
    let pairs = json("distances").as_array().unwrap().clone();
    assert_eq!(pairs.len(), 2);
    for pair in pairs {
        let [a, b] = ["a", "b"].map(|side| real(pair[side].as_str().unwrap()));
        assert_close(raw_distance(&a, &b), pair["distance"].as_f64().unwrap(), 1e-12);
    }

    let folder = tempfile::tempdir().unwrap();
    let templates = ["eye", "eye_turned", "pipeline_output"].map(real).into_iter().chain(synthetic());
    let records = folder.path().join("records");
    fs::write(
        &records,
        templates.flat_map(|it| [it.code.to_vec(), it.mask.unwrap().to_vec()].concat()).collect::<Vec<_>>(),
    )
    .unwrap();
    let output = stdout(c_program("tests/c/real_eye.c", folder.path()).stdin(fs::File::open(records).unwrap()));
    assert_eq!(output, format!("{}: 2 of 2 mates, 0 of 2125 impostors\n", wolfgate::kernel_name().to_str().unwrap()));
}
