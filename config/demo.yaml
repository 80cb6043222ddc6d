# Every rule at small settings, offline, on photographs from the scikit-image wheel.
study: demo
shrink_to: 128
corpus: [coffee, rocket, gravel]
training_images: [coffee, rocket, gravel]
relearn: [hierarchical]
settings:
  hierarchical: {generic_patches: 20000, rounds: 2}
  multiscale-ksvd: {iterations: 2, patches: 4000}
  octobos: {iterations: 8, patches: 4000}
  remd: {sifts: 3, patches: 2000, iterations: 10}

shen:
  images: [camera, astronaut]
  sigmas: [10, 20]
  table3_images: [camera, astronaut]
  figure_images: [camera, astronaut]
  figure_sigma: 10

chen:
  images: [camera, astronaut]
  sigmas: [20]
  clean_image: camera
  noisy_image: camera
  noisy_sigma: 20
  noise_levels: [20, 60]
  figure7: [camera, 20]
  figure8: [astronaut, 60]
  atom_size: 16
  patches: 500

audit:
  spread_images: [camera, astronaut]
  spread_sigmas: [20]
  spread_seeds: [0, 1]
  shen_images: [camera, astronaut]
  chen_images: [camera]
  sigma: 20
  variants: [no-refit, no-tolerance]
  candidate_sigmas: [10, 20]
  other_sizes: []
