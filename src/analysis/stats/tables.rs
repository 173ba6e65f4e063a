//! `diversity.tsv`, `fst.tsv`, `f3.tsv` and `d.tsv`.

use super::CompareGroups;
use crate::{
    Result,
    method::stats::GroupStats,
    pipeline::{Context, Stage},
    write::tsv,
};

pub fn write(stats: &GroupStats, context: &mut Context) -> Result<()> {
    let mut out = Tables { names: &stats.names, context };
    let header = "group samples ho he fis allelic_richness private_alleles ho_se he_se fis_se allelic_richness_se \
                  private_alleles_se private_observed variants";
    out.write("diversity", header, &Vec::from_iter(0..stats.names.len()), |&group| {
        let own = &stats.diversity[group];
        let estimates = [own.ho, own.he, own.fis, own.allelic_richness, own.private_alleles];
        let counts = [own.private_observed, own.variants].map(|count| count as f64);
        (
            [group],
            [&[own.samples as f64][..], &estimates.map(|x| x.value), &estimates.map(|x| x.se), &counts]
                .concat(),
        )
    })?;
    out.write(
        "fst",
        "group1 group2 fst se weir_cockerham variants",
        &Vec::from_iter(stats.pairs()),
        |&[a, b]| {
            let pair = stats.between(a, b);
            ([a, b], [pair.fst.value, pair.fst.se, pair.weir_cockerham, pair.variants as f64])
        },
    )?;
    out.write("f3", "target source1 source2 f3 se z significant variants", &stats.admixture.rows, |test| {
        (
            test.groups,
            [test.f3.value, test.f3.se, test.f3.z(), test.is_significant.into(), test.variants as f64],
        )
    })?;
    out.write(
        "d",
        "p1 p2 p3 outgroup f4 d se z f4_se sisters significant variants",
        &stats.gene_flow.rows,
        |test| {
            let [sisters, significant] = [test.are_sisters, test.is_significant].map(f64::from);
            let (f4, d) = (test.f4, test.d);
            (test.groups, [f4.value, d.value, d.se, d.z(), f4.se, sisters, significant, test.variants as f64])
        },
    )
}

/// Writes rows as they come, since a `Table` would hold two names for each of up to millions of pairs.
struct Tables<'a, 'c> {
    names: &'a [String],
    context: &'a mut Context<'c>,
}

impl Tables<'_, '_> {
    /// Writes a table unless it is empty. `cells` gives a row's groups, and then its numbers.
    fn write<T: Sync, const N: usize, Numbers: IntoIterator<Item = f64>>(
        &mut self,
        name: &str,
        header: &str,
        rows: &[T],
        cells: impl Fn(&T) -> ([usize; N], Numbers) + Sync,
    ) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let file = match self.context.name() {
            CompareGroups::KIND => format!("{name}.tsv"),
            stage => format!("{stage}.{name}.tsv"),
        };
        let (names, header) = (self.names, Vec::from_iter(header.split(' ')));
        self.context.file_at(&file, |out| {
            writeln!(out, "{}", header.join("\t"))?;
            tsv::write_lines(out, rows.len(), header.len(), |line, row| {
                let (groups, numbers) = cells(&rows[row]);
                for group in groups {
                    tsv::push_text(line, &names[group]);
                    line.push(b'\t');
                }
                for number in numbers {
                    tsv::push_number(line, number);
                    line.push(b'\t');
                }
                line.pop();
            })
        })
    }
}
