//! From an expression table to gene modules: `cargo run --release --example modules -- counts.tsv`

fn main() -> popscape::Result<()> {
    let paths: Vec<String> = std::env::args().skip(1).collect();
    let runtime = popscape::Runtime::default();
    let data = popscape::prepare(&popscape::open(&paths, runtime)?, runtime)?;
    let heatmap = popscape::heatmap(&data, &Default::default(), runtime)?;
    for (gene, module) in heatmap.gene_tree.names.iter().zip(&heatmap.modules) {
        println!("{gene}\t{}", module.map_or("NA".into(), |module| module.to_string()));
    }
    Ok(())
}
