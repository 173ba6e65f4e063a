#!/bin/sh
# How the files here were made. Do not run it to refresh format1.safetensors: see README.md.
set -eu
cd "$(dirname "$0")"
vcf=../genotypes/kg500.vcf.gz
sheet=../genotypes/kg500.samples.tsv
work=$(mktemp -d)
grep -E '^(AFR|EAS|EUR|SAS)00[1-4]' $sheet | cut -f1 >"$work/new"
popscape cluster $vcf --on vae --region 4,5 --remove "$work/new" --samples $sheet --components 4 -o "$work/fit"
cp "$work/fit/model.safetensors" format1.safetensors
bcftools view --no-version --no-update --targets 4,5 --samples-file "$work/new" -Oz -o new.vcf.gz $vcf
popscape project new.vcf.gz --model format1.safetensors -o "$work/placed"
cp "$work/placed/projected.tsv" .
rm -r "$work"
