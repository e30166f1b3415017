//! Rare but strong flags, which a least share of the rows for each bin would erase.

use discretize::{Discretizer, Optimal};

use super::Scorecard;
use crate::data::positive::Positive;
use crate::{Binned, Binning, Error};

impl Scorecard {
    /// The attributes that have one bin for all their values, though a small second one would tell enough.
    pub(super) fn erased_flags(&self, binned: &Binned<'_>, positive: Option<Positive>) -> Result<Vec<usize>, Error> {
        let summary = &*binned.summary;
        let is_whole = |&at: &usize| {
            summary.contingencies[at].as_ref().is_some_and(|own| {
                let has_values =
                    own.groups.as_ref().map_or(own.cuts.is_some(), |groups| groups.iter().flatten().count() > 1);
                has_values && own.size() - own.special_codes().len() == 1
            })
        };
        let mut whole: Vec<usize> = (0..summary.contingencies.len()).filter(is_whole).collect();
        let Some(method) = Optimal::new().for_flags().filter(|_| !whole.is_empty()).map(Binning::boxed) else {
            return Ok(whole);
        };
        let mut trial = Binning::none();
        for name in whole.iter().map(|&at| &summary.schema.attributes[at].name) {
            trial = trial.column(name, &method);
            trial.special.extend(binned.binning.special.get_key_value(name).map(|own| (own.0.clone(), own.1.clone())));
        }
        let trial = binned.training.bin(&trial)?;
        let iv = |binned: &Binned<'_>, at: usize| binned.summary.bin_table(at, positive).map_or(0.0, |table| table.iv);
        whole.retain(|&at| iv(&trial, at) - iv(binned, at) >= self.min_iv.max(Self::default().min_iv));
        Ok(whole)
    }

    /// The same rows with two bins for each such flag, unless its one bin was asked for. Nothing if there is none.
    pub(crate) fn with_flags<'a>(
        &self,
        binned: &Binned<'a>,
        positive: Option<Positive>,
    ) -> Result<Option<Binned<'a>>, Error> {
        let mut binning = None;
        for name in
            self.erased_flags(binned, positive)?.into_iter().map(|at| &binned.summary.schema.attributes[at].name)
        {
            let own = binned.binning.method(name).filter(|_| !binned.binning.is_given(name));
            if let Some(method) = own.and_then(Discretizer::for_flags) {
                binning = Some(binning.unwrap_or_else(|| binned.binning.clone()).column(name, &Binning::boxed(method)));
            }
        }
        binning.map(|binning| binned.training.bin(&binning)).transpose()
    }
}
