//! Every kernel against a reference that takes one bit at a time.

use fastrand::Rng;

use super::*;
use crate::{Geometry, Template, TemplateBuf};

fn naive(geometry: Geometry, probe: Template<'_>, reference: Template<'_>, shift: i32) -> Counts {
    let (row_bits, mut counts) = (geometry.row_bits(), Counts::default());
    for bit in 0..geometry.bits() {
        let along = (bit % row_bits) as i64 + i64::from(shift) * geometry.bits_per_cell() as i64;
        let turned = bit / row_bits * row_bits + along.rem_euclid(row_bits as i64) as usize;
        if let (Some(a), Some(b)) = (probe.bit(bit), reference.bit(turned)) {
            counts.valid += 1;
            counts.differing += i32::from(a != b);
        }
    }
    counts
}

/// Anything from noise to long runs, with noise in the padding.
fn bytes(geometry: Geometry, rng: &mut Rng) -> Vec<u8> {
    let (change, density) = ([1.0, 0.2, 0.01][rng.usize(..3)], [0.5, 0.5, 0.9, 0.02, 0.0, 1.0][rng.usize(..6)]);
    let mut bits: Vec<bool> = Vec::new();
    for index in 0..geometry.bytes() * 8 {
        bits.push(match index.checked_sub(geometry.bits_per_cell()) {
            _ if index >= geometry.bits() => rng.bool(),
            Some(before) if rng.f64() > change => bits[before],
            _ => rng.f64() < density,
        });
    }
    bits.chunks(8).map(|byte| byte.iter().fold(0, |packed, &bit| packed << 1 | u8::from(bit))).collect()
}

fn template(geometry: Geometry, masked: bool, rng: &mut Rng) -> TemplateBuf {
    TemplateBuf { code: bytes(geometry, rng).into(), mask: masked.then(|| bytes(geometry, rng).into()) }
}

fn check(geometry: Geometry, count: usize, rng: &mut Rng) {
    let masked = rng.bool();
    let layouts = Kernel::available().into_iter().map(|kernel| Layout::new(kernel, geometry, masked));
    let capacity = |layout: Layout| layout.lanes() * layout.tile_blocks();
    let count = count.min(layouts.clone().map(capacity).max().unwrap());
    let gallery: Vec<_> = (0..count).map(|_| template(geometry, masked, rng)).collect();
    let probe = template(geometry, rng.bool(), rng);
    let expected: Vec<Vec<Counts>> = (gallery.iter())
        .map(|reference| geometry.shifts().map(|s| naive(geometry, probe.view(), reference.view(), s)).collect())
        .collect();
    for layout in layouts {
        let (kernel, lanes, count) = (layout.kernel, layout.lanes(), count.min(capacity(layout)));
        let (gallery, expected) = (&gallery[..count], &expected[..count]);
        let turned = TurnedProbe::new(kernel, geometry, probe.view());
        let mut tile = vec![Line::default(); layout.lines() * count.div_ceil(lanes)];
        for (block, templates) in tile.chunks_mut(layout.lines()).zip(gallery.chunks(lanes)) {
            layout.write(block, &[(0, Some(gallery[gallery.len() - 1].view()))]);
            let placed: Vec<_> = templates.iter().map(|template| Some(template.view())).enumerate().collect();
            placed.chunks([100, lanes][rng.usize(..2)]).for_each(|part| layout.write(block, part));
        }
        let lane = rng.usize(..gallery.len());
        let read = layout.read(&tile[lane / lanes * layout.lines()..], lane % lanes);
        assert!((0..geometry.bits()).all(|bit| read.view().bit(bit) == gallery[lane].view().bit(bit)));

        let layout = if rng.bool() { layout.folded(gallery.len()) } else { layout };
        if layout.copies > 1 {
            layout.fold(&tile.clone(), &mut tile);
        }
        // Alone or after another probe, and then again, it must not see what was left behind.
        let (plan, other) = (Plan::new(layout, probe.view()), Plan::new(layout, gallery[0].view()));
        let (plans, mut scanners) = (&[&other, &plan][rng.usize(..2)..], [(); 2].map(|()| Scanner::new(layout)));
        let scanners = &mut scanners[..plans.len()];
        Scanner::count(scanners, &[&other; 2][..plans.len()], &tile, count, &tile);
        Scanner::count(scanners, plans, &tile, count, &tile);
        let scanner = scanners.last_mut().unwrap();
        let mut distances = vec![0.0; gallery.len()];
        for measure in
            [Measure::Raw { min_overlap: 1 }, Measure::Raw { min_overlap: 20 }, Measure::normalised(geometry)]
        {
            scanner.distances(measure, &mut distances);
            for ((reference, expected), &found) in gallery.iter().zip(expected).zip(&distances).take(300) {
                let least = expected.iter().map(|&counts| measure.distance(counts)).fold(f64::INFINITY, f64::min);
                assert!(found == least || (found - least).abs() < 1e-14, "{layout:?}: {found} {least}");
                let pair = turned.compare(reference.view(), measure);
                assert_eq!(measure.distance(pair.counts), found, "{layout:?}");
                if found.is_finite() {
                    assert_eq!(pair.counts, expected[(pair.shift - geometry.shifts().start()) as usize]);
                }
            }
        }
        let (differing, valid) = (bytemuck::cast_slice(&scanner.differing), bytemuck::cast_slice(&scanner.valid));
        let counts = |at: usize| Counts { differing: differing[at], valid: valid[at] };
        for (lane, expected) in expected.iter().enumerate() {
            let found: Vec<_> = (0..expected.len()).map(|step| counts(step * kernel.lanes() + lane)).collect();
            assert_eq!(&found, expected, "{layout:?} lane {lane}");
        }
        Scanner::count(std::slice::from_mut(scanner), &[&plan], &tile, count, &tile);
        let (bound, mut sifted) = (distances[rng.usize(..gallery.len())], vec![None; gallery.len()]);
        scanner
            .sift(0..count.div_ceil(kernel.lanes()), bound)
            .iter()
            .for_each(|&(lane, distance)| sifted[lane] = Some(distance));
        let nearest = scanner.bound_on_nearest(40);
        assert!(distances.iter().filter(|&&distance| distance <= nearest).count() >= gallery.len().min(40));
        for (&distance, sifted) in distances.iter().zip(sifted) {
            assert!(sifted == Some(distance) || (sifted.is_none() && distance > bound && distance.is_finite()));
        }
    }
}

#[test]
fn kernels_equal_the_reference_on_odd_shapes() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..150 {
        let columns = [rng.u32(1..6), rng.u32(1..80), 64][rng.usize(..3)];
        let max_shift = if rng.u8(..4) == 0 { 0 } else { rng.u32(..columns.min(12)) };
        let geometry = Geometry::new(rng.u32(1..5), columns, rng.u32(1..10), max_shift).unwrap();
        check(geometry, [1, rng.usize(1..260), 512, rng.usize(257..1100)][rng.usize(..4)], &mut rng);
    }
}

#[test]
fn kernels_equal_the_reference_on_real_and_extreme_shapes() {
    let mut rng = Rng::with_seed(2);
    for [rows, columns, cell, shift] in
        [[16, 256, 4, 15], [20, 240, 2, 8], [1, 2048, 1, 0], [1, 601, 1, 600], [3, 40_000, 2, 1], [1, 1 << 20, 1, 0]]
    {
        let geometry = Geometry::new(rows, columns, cell, shift).unwrap();
        let count = if geometry.bits() > 20_000 { 1 } else { 3 };
        (0..6).for_each(|_| check(geometry, count, &mut rng));
    }
    (0..4).for_each(|_| check(Geometry::new(1, 150, 1, 0).unwrap(), usize::MAX, &mut rng));
}

#[test]
fn the_best_kernel_is_the_processors_vector_unit() {
    #[cfg(target_arch = "x86_64")]
    let expected = match (is_x86_feature_detected!("avx512vpopcntdq"), is_x86_feature_detected!("avx2")) {
        (true, _) => c"avx512",
        (false, true) => c"avx2",
        (false, false) => c"portable",
    };
    #[cfg(target_arch = "aarch64")]
    let expected = c"neon";
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let expected = c"portable";
    assert_eq!(Kernel::best().name(), expected);
}
