//! The memory limit that holds when none is given.

use std::fs;

use popscape::Memory;

use super::{in_shell, run_json, with_small_cohort};
use crate::support::Workspace;

#[test]
fn a_job_too_large_for_ulimit_v_is_refused() {
    let workspace = Workspace::new();
    // Their distances take 1.8 GB.
    workspace.write("in.fasta", (0..30_000).map(|row| format!(">s{row}\nACGT\n")).collect::<String>());
    let (code, said) = in_shell(&workspace, "ulimit -v 1000000; exec \"$0\" distance in.fasta -t 2 -o out");
    assert_eq!(code, Some(1), "{said}");
    assert!(said.contains("the limit is 512.0 MB"), "{said}");
}

#[test]
fn only_as_many_threads_start_as_ulimit_v_has_room_for() {
    let workspace = with_small_cohort();
    let (code, said) = in_shell(&workspace, "ulimit -v 600000; exec \"$0\" run in.vcf -t 16 -o out");
    assert_eq!(code, Some(0), "{said}");
    assert_eq!(run_json(&workspace, "out")["threads"], 3);
}

/// Where no cgroup sets a limit, the machine's memory is the only bound.
#[test]
fn the_default_is_within_the_processs_own_cgroup() {
    let first_number = |path: &str| -> Option<u64> {
        fs::read_to_string(path).ok()?.split_whitespace().find_map(|word| word.parse().ok())
    };
    let mut bound = 1024 * first_number("/proc/meminfo").unwrap();
    for line in fs::read_to_string("/proc/self/cgroup").unwrap().lines() {
        let file = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "memory", group] => format!("/sys/fs/cgroup/memory{group}/memory.limit_in_bytes"),
            [_, "", group] => format!("/sys/fs/cgroup{group}/memory.max"),
            _ => continue,
        };
        bound = bound.min(first_number(&file).unwrap_or(u64::MAX));
    }
    assert!((1..=bound).contains(&Memory::of_machine().0));
}
