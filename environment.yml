# For clusters without root: micromamba create -f environment.yml && micromamba activate aureole && make test
# To use the cluster's own MPI, remove openmpi and load its module.
name: aureole
channels: [conda-forge]
dependencies:
  - gcc>=16
  - gxx>=16
  - cmake>=4.4
  - make
  - ninja
  - pkg-config
  - fftw
  - fmt
  - gsl
  - tbb-devel
  - xxhash
  - nlohmann_json
  - openmpi
  - ocl-icd
  - clhpp
  - clfft
  - clblast
  - hdf5
  - libnetcdf
  - assimp
  - yaml-cpp
  - gtest
  - patchelf
  - python
