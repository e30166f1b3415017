use crate::{Column, Dataset, Error, MISSING};

/// The most hypotheses that will be listed.
const MOST_HYPOTHESES: f64 = 2e7;

/// The brute-force MAP learner (Mitchell, *Machine Learning*, 1997, section 6.3).
///
/// A hypothesis gives each categorical attribute one value or "any"; the empty concept is one more.
/// A missing cell matches only "any". Numeric attributes take no part.
///
/// ```
/// use nb_core::{Categories, ConceptLearner, Dataset};
///
/// let data = Dataset::new("play", Categories::new(["yes", "no"]))?.categorical("sky", Categories::new(["sun", "rain"]))?;
/// let concepts = ConceptLearner::default().learn(&data, "yes")?;
/// // sun, rain, any and the empty concept; only "sun" fits both rows.
/// assert_eq!((concepts.hypotheses(), concepts.consistent()), (4, 1));
/// # Ok::<(), nb_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ConceptLearner {
    /// The chance that a label is wrong, from 0 to below 0.5. Above 0, an inconsistent hypothesis
    /// loses probability instead of being eliminated.
    pub noise: f64,
    /// Whether each attribute that a hypothesis constrains halves its prior.
    pub favour_simple: bool,
}

/// One conjunction, with what Bayes' rule says of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hypothesis {
    /// For each of [`Concepts::attributes`], a value's code or "any"; nothing for the empty concept.
    pub constraints: Option<Vec<Option<u32>>>,
    /// The training rows that it gets wrong.
    pub errors: u32,
    /// `P(h)`.
    pub prior: f64,
    /// `ln P(D | h)`.
    pub log_likelihood: f64,
    /// `P(h | D)`; 0 for all if no hypothesis can have given the data.
    pub posterior: f64,
}

/// Every hypothesis with its posterior.
#[derive(Clone, Debug)]
pub struct Concepts {
    learner: ConceptLearner,
    attributes: Vec<usize>,
    /// A hypothesis is numbered with one digit an attribute: 0 for "any", else 1 + the code.
    radices: Vec<usize>,
    rows: u32,
    /// By number, with the empty concept last.
    errors: Vec<u32>,
    /// How many attributes each hypothesis constrains.
    sizes: Vec<u8>,
    prior_total: f64,
    log_evidence: f64,
}

impl ConceptLearner {
    /// Weighs every hypothesis of the concept "the class is `positive`".
    pub fn learn(&self, data: &Dataset, positive: &str) -> Result<Concepts, Error> {
        Error::check((0.0..0.5).contains(&self.noise), "noise", "from 0 to below 0.5", self.noise)?;
        let positive = data
            .schema
            .classes
            .iter()
            .position(|class| class == positive)
            .ok_or_else(|| Error::Unknown { kind: "class", name: positive.to_owned() })?;
        let sized = data
            .schema
            .attributes
            .iter()
            .enumerate()
            .filter_map(|(index, attribute)| Some((index, attribute.values.as_ref()?.len() + 1)));
        let (attributes, radices): (Vec<usize>, Vec<usize>) = sized.unzip();
        let needed = radices.iter().map(|&radix| radix as f64).product::<f64>() + 1.0;
        Error::check_size(needed, MOST_HYPOTHESES, "hypotheses", "leave out some columns", || {
            "listing the concepts".to_owned()
        })?;

        let mut numbers = vec![0; data.rows()];
        for (&index, &radix) in attributes.iter().zip(&radices) {
            let Column::Categorical(codes) = &data.columns[index] else { continue };
            numbers.iter_mut().zip(codes).for_each(|(number, &code)| {
                *number = *number * radix + if code == MISSING { 0 } else { code as usize + 1 }
            });
        }
        // Covering a negative row adds an error, and covering a positive one takes one away.
        let mut added = vec![0_i32; needed as usize - 1];
        numbers
            .iter()
            .zip(&data.labels)
            .for_each(|(&number, &label)| added[number] += if label as usize == positive { -1 } else { 1 });
        let mut sizes = vec![0_u8; added.len()];
        let mut stride = 1;
        for &radix in radices.iter().rev() {
            // "Any" covers what each of the values covers.
            for (block, sizes) in added.chunks_exact_mut(stride * radix).zip(sizes.chunks_exact_mut(stride * radix)) {
                let (any, values) = block.split_at_mut(stride);
                values
                    .chunks_exact(stride)
                    .for_each(|value| any.iter_mut().zip(value).for_each(|(any, value)| *any += value));
                sizes[stride..].iter_mut().for_each(|size| *size += 1);
            }
            stride *= radix;
        }
        let positives = data.labels.iter().filter(|&&label| label as usize == positive).count() as i32;
        let errors = added.into_iter().chain([0]).map(|added| (positives + added) as u32).collect();
        sizes.push(0);

        let mut concepts = Concepts {
            learner: *self,
            attributes,
            radices,
            rows: data.rows() as u32,
            errors,
            sizes,
            prior_total: 1.0,
            log_evidence: 0.0,
        };
        concepts.prior_total = concepts.numbers().map(|number| concepts.prior(number)).sum();
        let top = concepts.numbers().map(|number| concepts.log_joint(number)).fold(f64::NEG_INFINITY, f64::max);
        if top.is_finite() {
            concepts.log_evidence =
                top + libm::log(concepts.numbers().map(|number| libm::exp(concepts.log_joint(number) - top)).sum());
        }
        Ok(concepts)
    }
}

impl Concepts {
    fn numbers(&self) -> std::ops::Range<usize> {
        0..self.errors.len()
    }

    fn halvings(&self, number: usize) -> i32 {
        if self.learner.favour_simple { i32::from(self.sizes[number]) } else { 0 }
    }

    fn prior(&self, number: usize) -> f64 {
        0.5_f64.powi(self.halvings(number)) / self.prior_total
    }

    fn log_likelihood(&self, number: usize) -> f64 {
        let (errors, noise) = (self.errors[number], self.learner.noise);
        let wrong = if errors == 0 { 0.0 } else { f64::from(errors) * libm::log(noise) };
        wrong + f64::from(self.rows - errors) * libm::log1p(-noise)
    }

    /// Without the prior's constant divisor.
    fn log_joint(&self, number: usize) -> f64 {
        self.log_likelihood(number) - f64::from(self.halvings(number)) * std::f64::consts::LN_2
    }

    fn posterior(&self, number: usize) -> f64 {
        libm::exp(self.log_joint(number) - self.log_evidence)
    }

    fn hypothesis(&self, number: usize) -> Hypothesis {
        let constraints = (number + 1 < self.errors.len()).then(|| {
            let mut rest = number;
            let mut digits = vec![None; self.radices.len()];
            for (digit, radix) in digits.iter_mut().zip(&self.radices).rev() {
                *digit = ((rest % radix) as u32).checked_sub(1);
                rest /= radix;
            }
            digits
        });
        Hypothesis {
            constraints,
            errors: self.errors[number],
            prior: self.prior(number),
            log_likelihood: self.log_likelihood(number),
            posterior: self.posterior(number),
        }
    }

    /// The schema positions of the attributes that hypotheses constrain.
    pub fn attributes(&self) -> &[usize] {
        &self.attributes
    }

    /// The size of the hypothesis space.
    pub fn hypotheses(&self) -> usize {
        self.errors.len()
    }

    /// The size of the version space: the hypotheses that get every row right.
    pub fn consistent(&self) -> usize {
        self.errors.iter().filter(|&&errors| errors == 0).count()
    }

    /// Every hypothesis.
    pub fn all(&self) -> impl Iterator<Item = Hypothesis> {
        self.numbers().map(|number| self.hypothesis(number))
    }

    /// The hypotheses that get every row right.
    pub fn version_space(&self) -> impl Iterator<Item = Hypothesis> {
        self.numbers().filter(|&number| self.errors[number] == 0).map(|number| self.hypothesis(number))
    }

    fn best(&self, score: fn(&Self, usize) -> f64) -> impl Iterator<Item = Hypothesis> {
        let top = self.numbers().map(|number| score(self, number)).fold(f64::NEG_INFINITY, f64::max);
        self.numbers()
            .filter(move |&number| top.is_finite() && score(self, number) >= top - 1e-9)
            .map(|number| self.hypothesis(number))
    }

    /// The hypotheses with the highest posterior; none if no hypothesis can have given the data.
    pub fn maximum_a_posteriori(&self) -> impl Iterator<Item = Hypothesis> {
        self.best(Self::log_joint)
    }

    /// The hypotheses with the highest likelihood; none if no hypothesis can have given the data.
    pub fn maximum_likelihood(&self) -> impl Iterator<Item = Hypothesis> {
        self.best(Self::log_likelihood)
    }

    /// The Bayes-optimal vote: the posterior of all hypotheses that cover a row. The row has a code,
    /// or nothing, for each of [`attributes`](Self::attributes).
    pub fn vote(&self, row: &[Option<u32>]) -> f64 {
        let mut covering = vec![0];
        for (at, &radix) in self.radices.iter().enumerate() {
            let own = row.get(at).copied().flatten().map(|code| code as usize + 1).filter(|&digit| digit < radix);
            covering = covering
                .iter()
                .flat_map(|number| [Some(0), own].into_iter().flatten().map(move |digit| number * radix + digit))
                .collect();
        }
        covering.into_iter().map(|number| self.posterior(number)).sum::<f64>().min(1.0)
    }
}
