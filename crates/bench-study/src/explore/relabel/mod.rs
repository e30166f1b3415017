//! A table written again with bins, or their weights of evidence, in place of its cells.

mod earlier;

use foldhash::HashMap;
use nb_core::{Attribute, BinTable, MISSING, QueryColumn, UNSEEN};
use table_io::{Batch, CodedTexts, Decoder, Frame, Purpose, ReadOptions, Reader, Result, Rules, Source, Values};

use super::bin_tables::evidence;
use super::binned::BinnedTable;
use crate::files::destination::Destination;
use crate::files::table_file::TableFile;

/// What a bin is written as.
enum BinOutput {
    Labels(Vec<String>),
    Evidence(BinTable),
    /// The column has no bins.
    Numbers,
}

/// A column that is written anew.
struct Relabelled<'a> {
    attribute: &'a Attribute,
    cuts: Option<&'a discretize::Cuts>,
    /// By category, if they are joined.
    group_of: Option<Vec<u32>>,
    decoder: Decoder<'a>,
    written: BinOutput,
}

impl Relabelled<'_> {
    /// Loading checked only the rows with a class. In the others, a cell that is no number stays blank.
    fn numbers(&mut self, batch: &Batch, cell: usize, rules: Rules<'_>) -> Vec<f64> {
        let mut read = |rows| self.decoder.numbers(batch, rows, cell, rules).ok();
        read(0..batch.rows()).unwrap_or_else(|| {
            (0..batch.rows()).map(|row| read(row..row + 1).map_or(f64::NAN, |number| number[0])).collect()
        })
    }

    fn codes(&mut self, batch: &Batch, cell: usize, rules: Rules<'_>) -> Vec<u32> {
        if let Some(cuts) = self.cuts {
            let bin = |number: f64| if number.is_nan() { MISSING } else { cuts.bin(number) as u32 };
            return self.numbers(batch, cell, rules).into_iter().map(bin).collect();
        }
        let Ok(QueryColumn::Codes(codes)) = self.decoder.decode(batch, cell, rules) else {
            return vec![MISSING; batch.rows()];
        };
        let group = |code: u32| self.group_of.as_ref().and_then(|groups| groups.get(code as usize).copied());
        codes.into_iter().map(|code| group(code).unwrap_or(code)).collect()
    }

    fn values(&mut self, batch: &Batch, cell: usize, rules: Rules<'_>) -> Values {
        let codes = if let BinOutput::Numbers = self.written { Vec::new() } else { self.codes(batch, cell, rules) };
        match (&self.written, self.attribute.temporal()) {
            (BinOutput::Labels(names), _) => {
                let codes = codes.into_iter().map(|code| if code == UNSEEN { MISSING } else { code }).collect();
                Values::Categories(CodedTexts { names: names.clone(), codes })
            }
            (BinOutput::Evidence(table), _) => Values::Numbers(
                codes.into_iter().map(|code| table.bin(code).map_or(0.0, |bin| bin.woe)).collect::<Vec<_>>().into(),
            ),
            (BinOutput::Numbers, Some(temporal)) => Values::Moments(self.numbers(batch, cell, rules), temporal),
            (BinOutput::Numbers, None) => Values::Numbers(self.numbers(batch, cell, rules).into()),
        }
    }
}

fn group_of(attribute: &Attribute, groups: &[Vec<String>]) -> Vec<u32> {
    let numbered = groups.iter().zip(0..).flat_map(|(names, group)| names.iter().map(move |name| (name, group)));
    let by_name: HashMap<&String, u32> = numbered.collect();
    attribute.values().unwrap_or_default().iter().map(|name| by_name.get(name).copied().unwrap_or(UNSEEN)).collect()
}

impl BinnedTable<'_> {
    /// Writes the table with intervals in place of the numbers, and groups in place of their categories: as Parquet
    /// if the name ends in `.parquet`, and otherwise as CSV. It reads the table's source again, so that every row
    /// comes through, also one without a class, and so do ignored columns, as text, unless they are nested.
    pub fn relabel(&self, source: &Source, options: &ReadOptions, output: impl Into<Destination>) -> Result<()> {
        let model = self.model();
        let written = |(index, attribute): (usize, &Attribute)| {
            if !attribute.is_numeric() && model.groups(index).is_none() {
                return Ok(None);
            }
            let labels = |mut table: BinTable| {
                table.bins.pop();
                BinOutput::Labels(table.bins.into_iter().map(|bin| bin.label).collect())
            };
            Ok(Some(model.bin_table(index, None)?.map_or(BinOutput::Numbers, labels)))
        };
        let written = model.schema().attributes().iter().enumerate().map(written).collect::<Result<_>>()?;
        self.rewrite(source, options, output.into(), written)
    }

    /// As [`relabel`](Self::relabel), with the weight of evidence of each cell's bin, category or group. A gap has
    /// that of the missing bin. It needs two classes.
    pub fn write_evidence(&self, source: &Source, options: &ReadOptions, output: impl Into<Destination>) -> Result<()> {
        let written = |index: usize| {
            if self.model().schema().attributes()[index].is_text() {
                return Ok(None);
            }
            Ok(Some(
                evidence(self.model(), index, self.recipe.positive())?.map_or(BinOutput::Numbers, BinOutput::Evidence),
            ))
        };
        let written = (0..self.model().schema().attributes().len()).map(written).collect::<Result<_>>()?;
        self.rewrite(source, options, output.into(), written)
    }

    /// `written` is by attribute, with nothing for one that is copied as text.
    fn rewrite(
        &self,
        source: &Source,
        options: &ReadOptions,
        output: Destination,
        mut written: Vec<Option<BinOutput>>,
    ) -> Result<()> {
        let model = self.model();
        let parse_settings = &self.table.parse_settings;
        let mut reader = Reader::open(source, options)?;
        let rules = Rules::new(&parse_settings.missing_tokens, options)?;
        let attributes = model.schema().attributes();
        reader.read_for(Purpose::Answering);
        let by_name: HashMap<&str, usize> = attributes.iter().map(Attribute::name).zip(0..).collect();
        let plan = |position: usize| {
            let heading = &reader.headings[position];
            let relabelled = by_name.get(heading.name.as_str()).and_then(|&index| {
                let attribute = &attributes[index];
                Some(Relabelled {
                    written: written[index].take()?,
                    attribute,
                    cuts: model.cuts(index),
                    group_of: model.groups(index).map(|groups| group_of(attribute, &groups)),
                    decoder: Decoder::new(
                        reader.site_of(position),
                        attribute,
                        &heading.declared,
                        parse_settings,
                        rules,
                    ),
                })
            });
            (heading.name.clone(), heading.cell, relabelled)
        };
        let usable = (0..reader.headings.len()).filter(|&position| reader.check_usable(position, true).is_ok());
        let mut columns: Vec<_> = usable.map(plan).collect();
        reader.want(columns.iter().map(|column| column.1));
        output.check()?;
        let cut = attributes.iter().enumerate().filter(|column| model.cuts(column.0).is_some());
        let cut: Vec<&str> = cut.map(|column| column.1.name()).collect();
        let output = output.judged_by(|path| earlier::is_binned_table(path, self.table, options, &cut));
        let mut file = TableFile::create(output)?;
        reader.for_each_batch(&(), |batch| {
            let frame = columns.iter_mut().fold(Frame::new(""), |frame, (name, cell, relabelled)| {
                let texts = (0..batch.rows()).map(|row| Some(batch.cell(row, *cell)).filter(|text| !text.is_empty()));
                let values = relabelled.as_mut().map(|relabelled| relabelled.values(batch, *cell, rules));
                frame.with(name, values.unwrap_or_else(|| Values::Text(CodedTexts::new(texts))))
            });
            file.write(&frame)
        })?;
        file.finish()
    }
}
