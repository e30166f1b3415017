//! A table's columns, for a front that lets its user pick among them.

use crate::formats::reader::Reader;
use crate::problem::{Control, Result};
use crate::source::Source;
use crate::source::options::ReadOptions;

impl ReadOptions {
    /// The names of a table's columns, each with those of these options that name it.
    ///
    /// Only the header has to be sound, so this works where loading fails on the class or on a cell. An option's
    /// entry that names no column is passed over.
    ///
    /// ```
    /// use table_io::{Control, ReadOptions, Source};
    ///
    /// let mut options = ReadOptions::default();
    /// options.ignore = vec!["2".into(), "absent".into()];
    /// let columns = options.columns_of(&Source::memory("t.csv", b"size,kind\n1,p\n2,q\n"))?;
    /// assert_eq!(columns, [("size".into(), vec![]), ("kind".into(), vec![Control::Ignore])]);
    /// # Ok::<(), table_io::Error>(())
    /// ```
    pub fn columns_of(&self, source: &Source) -> Result<Vec<(String, Vec<Control>)>> {
        let reader = Reader::open(source, self)?;
        let mut columns: Vec<_> = reader.headings.iter().map(|heading| (heading.name.clone(), Vec::new())).collect();
        let names = [(Control::Target, &self.target), (Control::Weight, &self.weight), (Control::Count, &self.count)];
        for (control, name) in names {
            if let Some(position) = name.as_ref().and_then(|name| reader.named(name, control).ok()) {
                columns[position].1.push(control);
            }
        }
        let lists = [
            (Control::Categorical, &self.categorical),
            (Control::Numeric, &self.numeric),
            (Control::Text, &self.text),
            (Control::Ignore, &self.ignore),
            (Control::Use, &self.r#use),
        ];
        for (control, lists) in lists {
            for position in lists.chunks(1).flat_map(|list| reader.all_named(list, control).unwrap_or_default()) {
                columns[position].1.push(control);
            }
        }
        Ok(columns)
    }
}
