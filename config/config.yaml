# The paper study. config/README.md explains every key.
study: paper
seeds: [0]
corpus: training
training_images: [boat, couple, hill, man, peppers]
classic_images: [barbara, boat, house, lena, peppers]
relearn: [hierarchical, multiscale-ksvd]
settings: {}

shen:
  images: [barbara, boat, bridge, cameraman, couple, fingerprint, flinstones, hill, house, lena, man, peppers]
  sigmas: [5, 10, 15, 20, 25, 50, 100]
  table3_images: [barbara, boat, cameraman, couple, hill, house, lena, peppers]
  figure_images: [barbara, hill]
  figure_sigma: 10

chen:
  images: [barbara, lena, cameraman, airplane]
  sigmas: [20, 60]
  clean_image: barbara
  noisy_image: lena
  noisy_sigma: 20
  noise_levels: [10, 20, 40, 60]
  figure7: [cameraman, 20]
  figure8: [airplane, 60]
  atom_size: 32
  patches: 4000

audit:
  spread_images: [cameraman, house]
  spread_sigmas: [5, 20, 100]
  spread_seeds: [1, 2, 3, 4, 5]
  shen_images: [barbara, boat, cameraman, couple, hill, house, lena, peppers]
  chen_images: [barbara, lena@256, cameraman, airplane256, house, bridge@256, fingerprint@256, flinstones@256]
  sigma: 20
  variants: null
  candidate_sigmas: [5, 10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90]
  other_sizes: [[barbara, barbara@256], [lena, lena@256], [cameraman, cameraman512], [airplane, airplane256]]
