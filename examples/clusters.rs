//! From a VCF to clusters: `cargo run --release --example clusters -- cohort.vcf.gz`

fn main() -> popscape::Result<()> {
    let paths: Vec<String> = std::env::args().skip(1).collect();
    let runtime = popscape::Runtime::default();
    let data = popscape::prepare(&popscape::open(&paths, runtime)?, runtime)?;
    let pcs = popscape::pca(&data, &Default::default(), runtime)?;
    let clusters = popscape::cluster(&data, &pcs, &Default::default(), runtime)?;
    for (sample, label) in clusters.samples.iter().zip(&clusters.labels) {
        println!("{sample}\t{}", label + 1);
    }
    Ok(())
}
