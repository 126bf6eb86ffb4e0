//! Speed of the field statistics, on made-up users. `compare.py` times the command and SciPy.

use std::{fs, hint::black_box, path::Path};

use criterion::{Criterion, criterion_group, criterion_main};
use fastrand::Rng;
use wolfgate::{
    field::{Attempt, Log, Options, Outcome, Presenter},
    stats::{FitMethod, IntervalMethod, Population, Sample},
};

const USERS: usize = 100_000;

/// Rates with a mean of 1/6 and a rho of 1/7: Beta(1, 5).
fn rates(random: &mut Rng) -> Vec<f64> {
    (0..USERS).map(|_| 1.0 - random.f64().powf(0.2)).collect()
}

fn numbers(criterion: &mut Criterion) {
    let mut random = Rng::with_seed(1);
    for (name, attempts) in [("10 attempts", 10..=10), ("1 to 50 attempts", 1..=50)] {
        let counts = |rate: f64| {
            let attempts = random.u64(attempts.clone());
            ((0..attempts).filter(|_| random.f64() < rate).count() as u64, attempts)
        };
        let users: Vec<_> = rates(&mut Rng::with_seed(2)).into_iter().map(counts).collect();
        let sample = || Sample::new(black_box(&users).iter().copied()).unwrap();
        criterion.bench_function(&format!("fit/100,000 users, {name}"), |bench| {
            bench.iter(|| sample().fit(FitMethod::MaximumLikelihood).unwrap());
        });
        criterion.bench_function(&format!("interval/100,000 users, {name}"), |bench| {
            bench.iter(|| sample().interval(IntervalMethod::Default, 0.95).unwrap());
        });
    }
    let counts = Population::from_shape(0.78, 3.6).unwrap().over(1_000_000_000_000).unwrap();
    criterion.bench_function("tails/10^12 attempts", |bench| bench.iter(|| counts.tails(black_box(1 << 37))));
}

/// A year of visits that stop at a success or after three tries, each by any user at any of 20 devices.
fn write_log(path: &Path, attempts: usize) -> Log {
    const YEAR: usize = 365 * 86_400;
    let _ = fs::remove_file(path);
    let (log, mut random) = (Log::open_or_create(path).unwrap(), Rng::with_seed(3));
    let rates = rates(&mut random);
    let names = |kind: &str, count: usize| Vec::from_iter((0..count).map(|number| format!("{kind}-{number}")));
    let (subjects, devices, tickets) = (names("user", USERS), names("device", 20), names("ticket", 50_000));
    let (mut batch, mut written) = (Vec::new(), 0);
    for ticket in tickets.iter().cycle() {
        let (user, device) = (random.usize(..USERS), &devices[random.usize(..devices.len())]);
        for _ in 0..3.min(attempts - written) {
            let outcome = if random.f64() < rates[user] { Outcome::Rejected } else { Outcome::Accepted };
            let time = Some(1_767_225_600 + (written * YEAR / attempts) as i64);
            batch.push(Attempt {
                subject: &subjects[user],
                visit: ticket,
                device,
                time,
                outcome,
                presenter: Presenter::Genuine,
            });
            written += 1;
            if outcome == Outcome::Accepted {
                break;
            }
        }
        if batch.len() >= 200_000 || written == attempts {
            log.record(&std::mem::take(&mut batch)).unwrap();
        }
        if written == attempts {
            break;
        }
    }
    log
}

/// The logs stay in the target folder for `compare.py`.
fn logs(criterion: &mut Criterion) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let mut group = criterion.benchmark_group("log");
    group.sample_size(10);
    for attempts in [1_000, 1_000_000, 10_000_000] {
        let log = std::cell::LazyCell::new(|| write_log(&folder.join(format!("made-up-{attempts}.log")), attempts));
        group.bench_function(format!("report on {attempts} attempts"), |bench| {
            let log = &*log;
            bench.iter(|| log.report(&Options::default()).unwrap());
        });
    }
    let log = write_log(&folder.join("made-up-recording.log"), 1_000);
    let (outcome, presenter) = (Outcome::Accepted, Presenter::Genuine);
    let attempt =
        Attempt { subject: "user-1", visit: "ticket-1", device: "device-1", time: Some(0), outcome, presenter };
    group.bench_function("record one attempt", |bench| bench.iter(|| log.record(&[attempt]).unwrap()));
}

criterion_group!(benches, numbers, logs);
criterion_main!(benches);
