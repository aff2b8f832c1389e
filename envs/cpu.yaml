channels:
  - conda-forge
dependencies:
  - python =3.14
  - pytorch-cpu >=2.10,<2.16
  - pytorch_geometric >=2.7
  - numba >=0.61
  - numpy >=2
  - pandas >=2.2
  - scipy >=1.13
  - scikit-learn >=1.6
  - matplotlib-base >=3.9
  - seaborn-base >=0.13
  - networkx >=3.2
  - requests >=2.32
  - charset-normalizer >=3.3
  - platformdirs >=4
  - python-calamine >=0.2
  - tabulate >=0.9
  - rdkit >=2024.3
