use ndarray::{Axis, s};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::{
    Silent,
    data::{Coding, Variant},
    kernel::linalg::{product, symmetric_eigen},
};

/// Variants × samples of three populations, dealt out in turn.
fn dosages(samples: usize, variants: usize) -> Array2<u8> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    let frequencies = Array2::from_shape_simple_fn((variants, 3), || rng.gen_range(0.2..0.8));
    Array2::from_shape_fn((variants, samples), |(variant, sample)| {
        (0..2).map(|_| u8::from(rng.gen_bool(frequencies[[variant, sample % 3]]))).sum()
    })
}

fn names(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("n{index}")).collect()
}

fn genotypes(dosages: &Array2<u8>, coding: Coding) -> Genotypes {
    let (mut variants, mut rows) = (Variants::on(vec!["1".into()]), Vec::new());
    for (row, position) in dosages.rows().into_iter().zip(1..) {
        variants.push(Variant { contig: 0, position, id: ".", reference: "A", alternate: "C" });
        let pack =
            |calls: &[u8]| calls.iter().rev().fold(0, |byte, &g| byte << 2 | [3, 2, 0][usize::from(g)]);
        match coding {
            Coding::Packed => rows.extend(row.to_vec().chunks(4).map(pack)),
            Coding::Bytes => rows.extend(row.iter().map(|dosage| dosage * 120)),
        }
    }
    Genotypes::new(names(dosages.ncols()), variants, coding, rows)
}

fn fit(params: &PcaParams, genotypes: &Genotypes) -> Pca {
    params.fit_genotypes(genotypes, None, 1, Memory::UNLIMITED, &Silent).unwrap()
}

#[test]
fn every_solver_finds_the_eigenvectors_of_the_relationship_matrix() {
    for (samples, variants, coding) in
        [(31, 301, Coding::Bytes), (270, 45, Coding::Packed), (259, 290, Coding::Packed)]
    {
        let dosages = dosages(samples, variants);
        let mut z = dosages.mapv(f64::from);
        for mut row in z.rows_mut() {
            let mean = row.mean().unwrap();
            row.mapv_inplace(|g| (g - mean) / (mean * (1.0 - mean / 2.0)).sqrt());
        }
        let relationships = product(z.t(), z.view()) / variants as f64;
        let (values, vectors) = symmetric_eigen(relationships.view()).unwrap();
        let pca = fit(&PcaParams { components: 4, ..PcaParams::default() }, &genotypes(&dosages, coding));
        assert_eq!(pca.embedding.informative, Some(2));
        for (axis, component) in pca.shown().iter().enumerate() {
            assert!((component.eigenvalue / values[axis] - 1.0).abs() < 1e-4);
            assert!((component.variance_fraction - values[axis] / values.sum()).abs() < 1e-5);
            let cosine =
                pca.embedding.coordinates.column(axis).dot(&vectors.column(axis)) / values[axis].sqrt();
            assert!(cosine.abs() > 0.9999, "{samples} samples, axis {axis}: {cosine}");
        }
    }
}

#[test]
fn spare_axes_change_no_written_pc_and_are_orthogonal() {
    let genotypes = genotypes(&dosages(260, 260), Coding::Packed);
    let params = PcaParams { components: 3, ..PcaParams::default() };
    let plain = fit(&params, &genotypes).embedding.coordinates;
    let all = fit(&PcaParams { spare_axes: true, ..params }, &genotypes).embedding.coordinates;
    assert_eq!((all.ncols(), all.slice(s![.., ..3])), (40, plain.view()));
    let unit = &all / all.map_axis(Axis(0), |axis| axis.dot(&axis).sqrt());
    assert!((product(unit.t(), unit.view()) - Array2::<f64>::eye(40)).iter().all(|x| x.abs() < 0.01));
}

#[test]
fn a_table_of_low_rank_gives_only_the_axes_that_it_has() {
    let value = |(i, j): (usize, usize)| (i % 7 * (j % 5) + i % 3 * (j % 11)) as f64;
    let table = Features::new(names(300), names(300), Array2::from_shape_fn((300, 300), value));
    let pca = PcaParams::default().fit_table(&table, 1, Memory::UNLIMITED, &Silent).unwrap();
    assert_eq!(pca.embedding.shown, 2);
    assert!((pca.embedding.variance_fractions.iter().sum::<f64>() - 1.0).abs() < 1e-9);
}
