# By output, as named in ladgnn.planning.outputs. Plain text: tables and the report both show it.
tables/table1: >-
  Test accuracy in percent, as mean ± standard deviation over folds, with LAD-GNN's printed figure
  in brackets. Gains are paired by fold and have 95% intervals corrected for overlapping training
  sets. "Gain" and "loss" need p < 0.05 after Holm's correction across the table.
tables/verdicts: >-
  Measured against printed gains, in points of accuracy, with 95% intervals. The mean takes
  datasets as units and averages backbones first. Each gain is tested against zero and against the
  printed gain, both with Holm's correction across the cells; the intervals are not adjusted. A
  significant drop is a "loss". A significant gain is a "smaller gain" if it is significantly below
  the printed one, and otherwise "holds". Any other cell reads "printed gain ruled out" if it is
  significantly below the printed gain, "gain not certain" if its interval lies above zero, and
  otherwise "too noisy to test".
figures/verdicts: >-
  LAD's measured gain over plain training with its 95% interval, beside the printed gain. The means
  come first, then each cell of Table 1, then the variants of LAD.
figures/alignment: >-
  Above, t-SNE of node embeddings from graphs held out of the first fold, coloured by their graph's
  class, with the label embeddings as stars. Below, the correlation of each such node with the
  embedding of its own graph's label, with the median as a dot.
  Only the teacher has a label encoder, so in every model a
  label's embedding is the mean embedding of that class's training nodes, after centring. The
  teacher is told the label and is shown on validation graphs: its panel is no evidence of skill.
figures/roc: >-
  The mean of the per-fold test ROC curves, with the mean test AUC. With more than two classes, each
  fold's curve is the mean of its one-vs-rest curves.
figures/tsne: >-
  t-SNE of the graph vectors of the first fold's models, one model per panel. Training graphs are
  pale and test graphs are outlined. Only the test graphs say how well a model separates the classes.
figures/sensitivity: >-
  LAD's test accuracy against the distillation weight λ and the attention scale τ. The band is the
  plain baseline's accuracy plus the 95% interval of the paired gain, so a band that misses the
  baseline marks a difference. λ = 0 keeps the teacher's head and distils nothing. These curves
  choose no setting.
figures/attention: >-
  The teacher's attention over the nodes of two test graphs when it is told each label in turn, as
  a multiple of the even weight 1/n. Each label's weights sum to one over the nodes. The picture
  shows which nodes a label picks out. It cannot show that the true label gets more attention than
  another, because every label gets the same total.
tables/head_to_head: >-
  Plain training, LAD and MTRL with the same inputs and folds. Node labels are inputs here, so MTRL
  hides 15% of them at each step and predicts those. That is our adaptation and gives no verdict on
  its paper. Its alpha-0 control hides them too and predicts none.
tables/mtrl_datasets: The datasets of the MTRL paper, as read by this workflow.
tables/mtrl: >-
  Test accuracy in percent under the MTRL paper's inputs, schedule and alpha grid. Adjacency rows
  depend on the order of the nodes, which the shuffled control removes. The single-task model's node
  head is never trained; the probe is a ridge classifier fitted to its frozen training embeddings.
tables/mtrl_claims: >-
  The claims in the text of the MTRL paper, each with a paired difference, its 95% interval and the
  rule that judges it. Its printed accuracies were not available to us.
figures/mtrl_tsne: >-
  t-SNE of node embeddings, coloured by node label, and of graph vectors, coloured by class, from
  the first fold's single-task and multi-task (alpha 1) models. Test graphs are outlined.
figures/curves: >-
  The graph loss on training batches and the accuracy on validation graphs for each alpha, averaged
  over folds and seeds. Alpha 0 is the single-task model.
tables/errica: >-
  Test accuracy in percent on the folds of Errica et al. (2020), as mean ± standard deviation, with
  their published figure in brackets. They tune a larger grid, train for longer and give the degree
  as one number. Gains are paired by fold.
audit/table: &audit >-
  INVALID PROTOCOLS, for comparison only. Each rung adds one practice of the LAD-GNN authors' code
  to the rung before, and from "best test epoch" on, test labels reach a choice or the training. The
  models are ours. That code carries a model over only with several runs, and only the student.
  How the paper's baseline rows were made is unknown, so plain training is given the same practices.
audit/ladder: *audit
tables/provenance: What the results were computed from, and what they cost.
tables/table2: >-
  Test accuracy in percent, as mean ± standard deviation over folds, with LAD-GNN's printed figure
  in brackets. The printed rows come from other papers, with other backbones and splits. Ours share
  one backbone, its inputs and the folds. Times cover a method's whole grid and LAD's teacher, but
  not the plain runs that give the others their rate and KD, GFKD and DFAD-GNN their teacher.
figures/ranks: >-
  Each method's rank in mean test accuracy, averaged over the datasets. Nemenyi's test at the 5%
  level cannot tell methods in the shaded range from the best one.
tables/comparison: >-
  Test scores in percent; ± is the standard deviation over folds. Gains over plain training are
  paired by fold. "Gain" and "loss" need p < 0.05 after Holm's correction across the table.
figures/gains: Each method's gain over plain training on the same backbone, with its 95% interval.
figures/confusion: Test graphs by true and predicted class, over all folds and averaged over seeds.
tables/data: >-
  What was read, what was ignored, and how the graphs were split. Duplicates are graphs that the
  models cannot tell from an earlier one, and conflicting labels counts the distinct graphs that
  have more than one.
tables/duplicates: >-
  Copies are graphs with the same Weisfeiler-Lehman hash over edges, node labels and attributes.
  The papers' datasets keep ordinary stratified folds, so a copy of a test graph can be in training.
  Duplicates repeat an earlier graph. A distinct graph has conflicting labels if its copies disagree.
