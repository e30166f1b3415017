//! An ONNX graph that gives `predict`'s probabilities.

mod builder;
mod features;
mod messages;
mod patterns;
mod trees;

use nb_core::{NormalTerm, SumTerm};
use prost::Message;
use table_io::{Error, Result};

use super::{ExportedColumn, ExportedModel, LOG_ZERO, horizon};
use crate::files::destination::Destination;
use crate::files::staged::write_file;
use crate::model::SavedModel;
use builder::GraphBuilder;
use messages::{AttributeProto, ModelProto, NodeProto, TensorProto, ValueInfoProto};

const OUTPUT: &str = "probabilities";

impl GraphBuilder {
    /// Each class's log density less the likeliest's, so that a far value does not swamp the other terms.
    fn normal(&mut self, normal: &NormalTerm, column: &ExportedColumn<'_>) -> String {
        let number = self.number(column);
        let number = self.by("Unsqueeze", &number, 1);
        let is_finite = self.is_finite(&number);
        let [means, deviations, peaks] = [0, 1, 2].map(|at| self.doubles(normal.curves.iter().map(|curve| curve[at])));
        let [least, most] = horizon(normal).map(|end| self.doubles([end]));
        let [zero, half, weight] = [0.0, -0.5, normal.weight].map(|number| self.doubles([number]));
        let number = self.node("Where", &[&is_finite, &number, &least]);
        let number = self.node("Max", &[&number, &least]);
        let number = self.node("Min", &[&number, &most]);
        let distance = self.node("Sub", &[&number, &means]);
        let distance = self.node("Div", &[&distance, &deviations]);
        let squared = self.node("Mul", &[&distance, &distance]);
        let exponent = self.node("Mul", &[&squared, &half]);
        let mut logs = self.node("Add", &[&exponent, &peaks]);
        if let Some(floor) = normal.floor {
            let [least, instead] = floor.map(|log| self.doubles([log]));
            let lower = self.node("Min", &[&logs, &exponent]);
            let underflows = self.node("Less", &[&lower, &least]);
            logs = self.node("Where", &[&underflows, &instead, &logs]);
        }
        let top = self.top(&logs);
        let logs = self.node("Sub", &[&logs, &top]);
        let logs = self.node("Mul", &[&logs, &weight]);
        self.node("Where", &[&is_finite, &logs, &zero])
    }

    /// Each row's log scores, in the shape [rows, classes].
    fn scores(&mut self, exported: &ExportedModel<'_>) -> String {
        let (sum, features) = (&exported.sum, self.features(exported));
        let classes = sum.base.len();
        let shape = self.node("Shape", &Vec::from_iter(exported.columns.values().take(1).map(|column| column.name)));
        let rows = self.by("Gather", &shape, 0);
        let base = self.doubles(sum.base.iter().copied());
        let mut scores = self.node("Expand", &[&base, &shape]);
        for term in &sum.terms {
            let logs = match term {
                SumTerm::Table { feature, logs } => {
                    self.gather(TensorProto::doubles(&[logs.len(), classes], logs.concat()), &features[*feature])
                }
                SumTerm::Normal(normal) => self.normal(normal, &exported.columns[&normal.attribute]),
                SumTerm::Trees(trees) => {
                    let line = |&own: &usize| (0..classes).map(move |class| f64::from(class == own) * trees.scale);
                    let spread =
                        TensorProto::doubles(&[trees.classes.len(), classes], trees.classes.iter().flat_map(line));
                    let (sums, spread) = (self.trees(trees, &features, &rows), self.constant(spread));
                    self.node("MatMul", &[&sums, &spread])
                }
            };
            scores = self.node("Add", &[&scores, &logs]);
        }
        let Some(fallback) = &exported.fallback else { return scores };
        let (top, zero) = (self.top(&scores), self.doubles([LOG_ZERO / 2.0]));
        let (all_zero, fallback) = (self.node("Less", &[&top, &zero]), self.doubles(fallback.iter().copied()));
        self.node("Where", &[&all_zero, &fallback, &scores])
    }
}

impl SavedModel {
    /// An ONNX model. It has an input of the shape `[rows, 1]` for each column that it uses: doubles with NaN for missing, or
    /// strings with the empty one. Its output `probabilities` has a column for each class.
    pub fn onnx(&self) -> Result<Vec<u8>> {
        self.onnx_in_order(self.model().schema().classes())
    }

    /// The same with the classes in another order, for a front that sorts them in its own way.
    #[doc(hidden)]
    pub fn onnx_in_order(&self, classes: &[String]) -> Result<Vec<u8>> {
        let exported = ExportedModel::new(self, None, "ONNX")?;
        let schema = self.model().schema();
        let order = classes.iter().filter_map(|name| schema.classes().iter().position(|class| class == name));
        let names = || exported.columns.values().map(|column| column.name);
        if let Some(name) = names().find(|&name| name == OUTPUT || name.is_empty()) {
            return Err(Error::invalid(format_args!("an input cannot be named {name:?}"))
                .advise("rename that column, and train again"));
        }
        let mut builder = GraphBuilder::new(names());
        let scores = builder.scores(&exported);
        let order = builder.constant(TensorProto::wholes(order.map(|class| class as i64)));
        let scores = builder.node_with("Gather", &[&scores, &order], vec![AttributeProto::whole("axis", 1)]);
        let mut graph = builder.graph;
        graph.nodes.push(NodeProto::new("Softmax", &[&scores], OUTPUT, vec![AttributeProto::whole("axis", 1)]));
        let input = |column: &ExportedColumn<'_>| {
            let kind = if column.attribute.values().is_some() { messages::STRING } else { messages::DOUBLE };
            ValueInfoProto::rows_of(column.name, kind, 1)
        };
        graph.inputs = exported.columns.values().map(input).collect();
        graph.outputs = vec![ValueInfoProto::rows_of(OUTPUT, messages::DOUBLE, classes.len())];
        graph.name = format!("{} of {}", self.classifier(), self.title());
        let rule = self.model().threshold().into_iter().flat_map(|rule| {
            [("positive", schema.classes()[rule.class].clone()), ("threshold", rule.probability.to_string())]
        });
        let facts = [("classes", serde_json::json!(classes).to_string())].into_iter().chain(rule);
        Ok(ModelProto::new(graph, facts).encode_to_vec())
    }

    /// Writes that model whole or not at all.
    pub fn save_onnx(&self, path: impl Into<Destination>) -> Result<()> {
        write_file(path, &self.onnx()?)
    }
}
