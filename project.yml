title: rxvigil
description: Train the reader on brat annotations, export it to int8 ONNX and package the pipeline.

vars:
  train: corpus/train
  dev: corpus/dev
  encoder: sentence-transformers/all-MiniLM-L6-v2
  steps: 4000
  # More settings for `spacy train`, such as "--gpu-id 0" or "--system.seed 1".
  train_options: ""
  name: rxvigil
  version: 0.1.0
  notes: assets/mtsamples/benchmarkdata-52ba5528fd1ff1c6ec4ad1d0850126836404e71f/mtsamples_processed

directories: [assets, training, packages]

# Optional: `spacy project assets --extra` fetches them. The `all` workflow needs none. CREDITS.md has their terms.
assets:
  - dest: assets/mtsamples.tar.gz
    url: https://github.com/raulista1997/benchmarkdata/archive/52ba5528fd1ff1c6ec4ad1d0850126836404e71f.tar.gz
    description: 654 MTSamples notes, for the benchmark. Not for training.
    extra: true
  - dest: assets/negex.tar.gz
    url: https://github.com/chapmanbe/negex/archive/d136b972b5d214959807ad5de1881a3225541fe7.tar.gz
    description: The NegEx test kit, for measuring the context rules. Not for training.
    extra: true
  - dest: assets/phee.tar.gz
    url: https://github.com/ZhaoyueSun/PHEE/archive/41489b08675d0b63a1eb7cd4f2d1946952833eb1.tar.gz
    description: PHEE, with brat files under data/clean.
    extra: true
  - dest: assets/maccrobat.tar.gz
    url: https://github.com/Kaushik-46/MedNer/archive/eadb31613050f3c7510ca66ff140d99e312100e4.tar.gz
    description: MACCROBAT, with brat files under dataset.
    extra: true

workflows:
  all: [convert, train, export, evaluate, package]
  speed: [unpack-notes, benchmark]

commands:
  - name: convert
    help: Convert the brat folders to DocBins.
    script:
      - python -m rxvigil convert "${vars.train}" training/train.spacy
      - python -m rxvigil convert "${vars.dev}" training/dev.spacy
    deps: ["${vars.train}", "${vars.dev}"]
    outputs: [training/train.spacy, training/dev.spacy]

  - name: train
    help: Fine-tune the encoder and its heads.
    script:
      - >-
        python -m spacy train configs/reader.cfg --output training/reader
        --paths.train training/train.spacy --paths.dev training/dev.spacy
        --paths.encoder "${vars.encoder}" --training.max_steps ${vars.steps} ${vars.train_options}
    deps: [configs/reader.cfg, training/train.spacy, training/dev.spacy]
    outputs: [training/reader/model-best]

  - name: export
    help: Quantise the encoder to int8 ONNX, add the rule components and calibrate the event scores.
    script:
      - python scripts/export.py training/reader/model-best training/dev.spacy training/pipeline
    deps: [training/reader/model-best, training/dev.spacy]
    outputs: [training/pipeline]
    # The pipeline also holds the package's rules, which can change while the weights do not.
    no_skip: true

  - name: evaluate
    help: Score the trained reader and the exported pipeline on the development passages.
    script:
      - python scripts/evaluate.py training/dev.spacy training/metrics.json training/reader/model-best training/pipeline
    deps: [training/dev.spacy, training/reader/model-best, training/pipeline]
    outputs: [training/metrics.json]

  - name: package
    help: Build a wheel of the exported pipeline.
    script:
      - >-
        python -m spacy package training/pipeline packages
        --name ${vars.name} --version ${vars.version} --build wheel --force
    deps: [training/pipeline]
    outputs: ["packages/en_${vars.name}-${vars.version}/dist"]

  - name: ship
    help: Make the exported pipeline the one that rxvigil.load() gives.
    script:
      - python scripts/ship.py training/pipeline components/rxvigil/model
    deps: [training/pipeline]
    outputs: [components/rxvigil/model]

  - name: unpack-notes
    help: Unpack the MTSamples asset.
    script:
      - python -m tarfile --extract assets/mtsamples.tar.gz assets/mtsamples
    deps: [assets/mtsamples.tar.gz]
    outputs: [assets/mtsamples]

  - name: benchmark
    help: Time rxvigil and medspaCy on a folder of notes.
    script:
      - python scripts/benchmark.py "${vars.notes}"
    deps: ["${vars.notes}"]
    outputs: []
    no_skip: true
