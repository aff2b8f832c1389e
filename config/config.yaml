# The defaults reproduce both papers. README.md in this folder explains each key.
results: results
device: null  # cpu or cuda; null is cuda under the SLURM profile, and otherwise cpu
mirror: null
demo: false
snapshot: false  # true, or a folder: take the scores that it holds, and train only the rest

# Lists here define Table 1 and narrow every other experiment. null keeps each one's own list.
datasets: null
backbones: null
methods: null

sources: {}
split_files: {}
own_backbones: {}
own_methods: {}
folds: 10
split_seed: 0
seeds: null

training: {epochs: 300, patience: 50, batch_size: 32, weight_decay: 0.00005}
teacher: {rate: 0.01, tau: 0.1}
grids:
  rate: [0.01, 0.001]
  lambda: [0.001, 0.1, 10]
  alpha: [0.5, 1.25, 2]
  dropedge: [0.1, 0.2, 0.3]
  m-mixup: [0.2, 1, 4]
  g-mixup: [0.1, 0.2, 0.4]
  joaov2: [0.01, 0.1, 1]
  ad-gcl: [1, 5, 10]
  autogcl: [0.2, 0.5, 1]
  kd: [0.25, 0.5, 0.75]
  gfkd: [0.001, 0.01, 0.1]
  dfad-gnn: [2, 4, 8]
  igsd: [0.1, 0.2, 0.4]
  wl-oa: [2, 4, 7]

architecture:
  gcn: {width: 64, layers: 2, dropout: 0.5}
  gat: {width: 64, layers: 2, dropout: 0.5, heads: 4}
  sage: {width: 64, layers: 2, dropout: 0.5}
  gin: {width: 64, layers: 4, dropout: 0.5}
  dgcnn: {width: 32, layers: 3, dropout: 0.5, quantile: 0.6}
  sagpool: {width: 128, layers: 3, dropout: 0.5, ratio: 0.5}
  mewispool: {width: 32, dropout: 0.2}
  diffpool: {width: 64, ratio: 0.1}
architecture_by_dataset:
  COLLAB: {dgcnn: {quantile: 0.9}}
  IMDB-BINARY: {dgcnn: {quantile: 0.9}}
  IMDB-MULTI: {dgcnn: {quantile: 0.9}}

experiments:
  table1:
    datasets: &table1_datasets
      - MUTAG
      - PTC_MR
      - PTC_FM
      - ENZYMES
      - PROTEINS
      - NCI1
      - IMDB-BINARY
      - IMDB-MULTI
      - COLLAB
      - REDDIT-BINARY
      - REDDIT-MULTI-5K
    backbones: [gcn, gat, sage, gin, dgcnn, sagpool, mewispool]
    methods: [lad]
  table2:
    datasets: [MUTAG, PTC_MR, PROTEINS, NCI1, NCI109, IMDB-BINARY, COLLAB]
    backbones: [gin]
    methods:
      [dropedge, m-mixup, g-mixup, joaov2, ad-gcl, autogcl, kd, gfkd, dfad-gnn, igsd, lad, wl-oa, no-edges]
  variants:
    datasets: *table1_datasets
    backbones: [sage, gin]
  head_to_head:
    datasets: [MUTAG, PTC_MR, ENZYMES, PROTEINS, NCI1]
    backbones: [gin]
  roc:
    datasets: [MUTAG, PTC_MR]
    backbones: [gcn, gat, sage, gin]
  alignment:
    datasets: [MUTAG]
    backbones: [sage, gcn, gat, gin]
  tsne:
    datasets: [MUTAG]
    backbones: [gcn, gat, sage, gin]
  attention:
    datasets: [ENZYMES]
    backbones: [sage]
  sensitivity:
    datasets: [PTC_MR, NCI109, PROTEINS, IMDB-BINARY]
    backbones: [sage]
    lambdas: [0, 0.001, 0.01, 0.1, 1, 10, 100, 1000]
    taus: [0.1, 0.25, 0.5, 0.75, 1]
  mtrl:
    datasets: [MUTAG, PTC_MR, ENZYMES, PROTEINS, NCI1]
    backbones: [gin, diffpool]
    alphas: [0.5, 0.75, 1.25, 1.5, 2]
    rate: 0.01
    training:
      epochs: 350
      steps_per_epoch: 10
      halve_rate_every: 50
      batch_size: 32
      weight_decay: 0
    shuffled_control: true
  mtrl_tsne:
    datasets: [MUTAG]
    backbones: [gin, diffpool]
  curves:
    datasets: [ENZYMES, NCI1]
    backbones: [gin, diffpool]
  errica:
    datasets: [ENZYMES, PROTEINS, NCI1, IMDB-BINARY, IMDB-MULTI]
    backbones: [gin]
  audit:
    datasets: [MUTAG, PTC_MR, IMDB-BINARY]
    backbones: [gcn, sage]
