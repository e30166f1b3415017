import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import weka.classifiers.bayes.NaiveBayes;
import weka.core.Instances;
import weka.core.converters.CSVLoader;

/** Runs Weka's naive Bayes on given splits. A split is a line with 1 for each test row and 0 for the others. */
final class WekaBaseline {
  private static final long WARM_UP_NANOSECONDS = 5_000_000_000L;
  private static final int PASSES = 3;

  private WekaBaseline() {}

  /** Takes {@code time} or {@code posteriors}, a CSV file and a file of splits. */
  public static void main(String[] arguments) throws Exception {
    CSVLoader loader = new CSVLoader();
    loader.setOptions(new String[] {"-N", "last"});
    loader.setSource(new File(arguments[1]));
    Instances data = loader.getDataSet();
    data.setClassIndex(data.numAttributes() - 1);
    List<String> splits = Files.readAllLines(Path.of(arguments[2]));
    if (arguments[0].equals("time")) {
      time(data, splits);
    } else {
      printPosteriors(data, splits.get(0));
    }
  }

  /** Prints the processor seconds of a trial with MDL cuts, in the fastest pass, and the mean accuracy. */
  private static void time(Instances data, List<String> splits) throws Exception {
    long warm = now() + WARM_UP_NANOSECONDS;
    while (now() < warm) {
      meanAccuracy(data, splits);
    }
    long fastest = Long.MAX_VALUE;
    double accuracy = 0;
    for (int pass = 0; pass < PASSES; pass++) {
      long start = now();
      accuracy = meanAccuracy(data, splits);
      fastest = Math.min(fastest, now() - start);
    }
    System.out.println(fastest / 1e9 / splits.size() + " " + accuracy);
  }

  private static long now() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  private static NaiveBayes fit(Instances data, String split, boolean withCuts) throws Exception {
    Instances training = new Instances(data, data.numInstances());
    for (int row = split.indexOf('0'); row >= 0; row = split.indexOf('0', row + 1)) {
      training.add(data.instance(row));
    }
    NaiveBayes model = new NaiveBayes();
    model.setUseSupervisedDiscretization(withCuts);
    model.buildClassifier(training);
    return model;
  }

  private static double meanAccuracy(Instances data, List<String> splits) throws Exception {
    double sum = 0;
    for (String split : splits) {
      NaiveBayes model = fit(data, split, true);
      double tested = 0;
      double correct = 0;
      for (int row = split.indexOf('1'); row >= 0; row = split.indexOf('1', row + 1)) {
        tested++;
        correct += model.classifyInstance(data.instance(row)) == data.instance(row).classValue() ? 1 : 0;
      }
      sum += correct / tested;
    }
    return sum / splits.size();
  }

  /** The loader renames a class 1 as 1.0. */
  private static String className(Instances data, int label) {
    return data.classAttribute().value(label).replaceFirst("\\.0$", "");
  }

  private static void printPosteriors(Instances data, String split) throws Exception {
    NaiveBayes model = fit(data, split, false);
    StringBuilder text = new StringBuilder("predicted");
    for (int label = 0; label < data.numClasses(); label++) {
      text.append(",p_").append(className(data, label));
    }
    for (int row = split.indexOf('1'); row >= 0; row = split.indexOf('1', row + 1)) {
      text.append('\n').append(className(data, (int) model.classifyInstance(data.instance(row))));
      for (double probability : model.distributionForInstance(data.instance(row))) {
        text.append(',').append(probability);
      }
    }
    System.out.println(text);
  }
}
