//! A whole verification beside a conventional matcher's scan alone, on 10,000 synthetic subjects.

use std::hint::black_box;

use criterion::Criterion;
use wolfgate::{
    Database, Enrolment, Order, Policy, Rule, TemplateBuf,
    synthetic::{GEOMETRY, Population},
    threshold::{Scores, verify_scores},
};

const SUBJECTS: u64 = 10_000;

fn verification(criterion: &mut Criterion) {
    let population = Population::new(1);
    let gallery: Vec<TemplateBuf> = (0..SUBJECTS).map(|eye| population.capture(eye, 0)).collect();
    let (database, probe) = (Database::create(None, GEOMETRY).unwrap(), population.capture(0, 1));
    let mut enrolments = gallery.iter().enumerate();
    database
        .write(|batch| {
            enrolments.try_for_each(|(id, it)| batch.enrol(&id.to_string(), it.view(), Enrolment::UNCHECKED))
        })
        .unwrap();

    let mut group = criterion.benchmark_group("10,000 subjects");
    group.sample_size(20);
    group.bench_function("wolfgate", |b| b.iter(|| database.verify(&Policy::DEFAULT, "0", probe.view()).unwrap()));
    let fixed = Policy::new(Rule::Fixed, 0.3).unwrap();
    #[cfg(target_arch = "x86_64")]
    if let Some(matcher) = row_major::Matcher::new(&gallery, &probe) {
        assert_eq!(matcher.scan()[0], database.verify(&fixed, "0", probe.view()).unwrap().distance);
        group.bench_function("row-major AVX2", |b| b.iter(|| matcher.scan()));
    } else {
        println!("this processor has no AVX2, so there is no row-major matcher to compare with");
    }
    let cohort: Vec<f64> = std::iter::repeat_with(fastrand::f64).take(SUBJECTS as usize).collect();
    let scores = [Scores::new(2.0, &cohort, Order::HigherIsCloser)];
    group.bench_function("from scores", |b| b.iter(|| verify_scores(&Policy::DEFAULT, black_box(&scores)).unwrap()));
    group.finish();

    let pair = || wolfgate::compare(GEOMETRY, &fixed, gallery[0].view(), probe.view()).unwrap();
    criterion.bench_function("one pair", |b| b.iter(pair));
}

/// The usual tuned matcher: the probe is turned beforehand, and each pair and shift is counted with
/// carry-save adders and a table of nibbles.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod row_major {
    use std::arch::x86_64::*;

    use super::{GEOMETRY, TemplateBuf};

    /// A code and a mask, in groups of four vectors.
    type Packed = [[[__m256i; 4]; 16]; 2];

    pub struct Matcher {
        gallery: Vec<Packed>,
        turned: Vec<Packed>,
    }

    fn pack(template: &TemplateBuf) -> Packed {
        [&template.code, template.mask.as_ref().unwrap()].map(|bytes| bytemuck::pod_read_unaligned(bytes))
    }

    impl Matcher {
        pub fn new(gallery: &[TemplateBuf], probe: &TemplateBuf) -> Option<Self> {
            let row = GEOMETRY.row_bits();
            let turn = |shift: i32| {
                let source = |bit: usize| bit / row * row + bit.wrapping_add_signed(4 * shift as isize) % row;
                pack(&TemplateBuf::from_fn(GEOMETRY, |bit| probe.view().bit(source(bit))))
            };
            let (gallery, turned) = (gallery.iter().map(pack).collect(), GEOMETRY.shifts().map(turn).collect());
            is_x86_feature_detected!("avx2").then_some(Self { gallery, turned })
        }

        /// Each template's raw distance.
        pub fn scan(&self) -> Vec<f64> {
            // SAFETY: `new` detected AVX2.
            let distance = |reference, probe| unsafe { distance(reference, probe) };
            self.gallery
                .iter()
                .map(|it| self.turned.iter().map(|probe| distance(it, probe)).fold(1.0, f64::min))
                .collect()
        }
    }

    #[target_feature(enable = "avx2")]
    fn distance([code, mask]: &Packed, [probe_code, probe_mask]: &Packed) -> f64 {
        let add = |sum: &mut __m256i, a, b| {
            let half = _mm256_xor_si256(a, b);
            let carry = _mm256_or_si256(_mm256_and_si256(a, b), _mm256_and_si256(half, *sum));
            *sum = _mm256_xor_si256(*sum, half);
            carry
        };
        let (table, nibble) = (_mm256_set_epi64x(HIGH, LOW, HIGH, LOW), _mm256_set1_epi8(15));
        let look_up = |bits| _mm256_shuffle_epi8(table, _mm256_and_si256(bits, nibble));
        let by_byte = |bits| _mm256_add_epi8(look_up(bits), look_up(_mm256_srli_epi16::<4>(bits)));
        let mut totals = [[_mm256_setzero_si256(); 3]; 2];
        for group in 0..16 {
            let both = [0, 1, 2, 3].map(|at| _mm256_and_si256(mask[group][at], probe_mask[group][at]));
            let differ = [0, 1, 2, 3]
                .map(|at| _mm256_and_si256(_mm256_xor_si256(code[group][at], probe_code[group][at]), both[at]));
            for ([ones, twos, fours], [a, b, c, d]) in totals.iter_mut().zip([differ, both]) {
                let carries = (add(ones, a, b), add(ones, c, d));
                *fours = _mm256_add_epi8(*fours, by_byte(add(twos, carries.0, carries.1)));
            }
        }
        let sum =
            |bytes| bytemuck::cast::<_, [u64; 4]>(_mm256_sad_epu8(bytes, _mm256_setzero_si256())).iter().sum::<u64>();
        let total =
            |[ones, twos, fours]: [__m256i; 3]| (sum(by_byte(ones)) + 2 * sum(by_byte(twos)) + 4 * sum(fours)) as f64;
        total(totals[0]) / total(totals[1])
    }

    /// The set bits of the nibbles 0 to 7, and 8 to 15.
    const LOW: i64 = 0x0302_0201_0201_0100;
    const HIGH: i64 = 0x0403_0302_0302_0201;
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    verification(&mut criterion);
    criterion.final_summary();
}
