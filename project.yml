title: rxvigil
description: Train, tune, export and package the pipeline; run the studies and the benchmarks.

vars:
  train: corpus/train
  dev: corpus/dev
  # A table that renames your labels and attributes: see docs/annotations.md.
  labels: ""
  encoder: sentence-transformers/all-MiniLM-L6-v2
  steps: 4000
  # More settings for `spacy train`. On the command line, start with a space: --vars.train_options " --gpu-id 0"
  train_options: ""
  name: rxvigil
  version: 0.2.0
  notes: assets/mtsamples/benchmarkdata-52ba5528fd1ff1c6ec4ad1d0850126836404e71f/mtsamples_processed
  # The public benchmarks: how many of the ADE corpus's ten folds, and more settings for `spacy train`.
  ade_folds: 10
  public_options: ""
  # The `tune` workflow: a review page's decisions, or anything else that `rxvigil convert` reads.
  corrections: decisions.json
  tune_steps: 300
  # configs/study-medication.cfg has the paper's five encoders, and wants study_options " --gpu-id 0".
  medication_config: configs/study-medication-small.cfg
  medication_notes: corpus/thai/export
  study_options: ""
  # configs/study-windows.cfg has the paper's seven encoders, and wants study_options " --gpu-id 0".
  windows_config: configs/study-windows-small.cfg
  windows_notes: corpus/dev
  # Ollama must be running, with the config's model: see docs/llm.md.
  toxicity_config: configs/study-toxicity-small.cfg
  sentences: "corpus/train/categories_0[1-5].ann"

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
  - dest: assets/ade-folds.tar.gz
    url: https://github.com/Coopercoppers/PFN/archive/6173b3e6b048d1307766ee5d2f8178b30d6675b2.tar.gz
    description: The ADE corpus's ten standard folds. It states no licence, so it is for the benchmark only.
    extra: true
  - dest: assets/ade.tar.gz
    url: https://github.com/trunghlt/AdverseDrugReaction/archive/2851af96e26050cf551a2e1f716ff861f7b1059b.tar.gz
    description: The ADE corpus, for the PubMed ids that the folds lack. For the benchmark only.
    extra: true
  - dest: assets/bc5cdr.tar.gz
    url: https://github.com/patverga/bran/archive/32378da8ac339393d9faa2ff2d50ccb3b379e9a2.tar.gz
    description: BC5CDR, with PubTator files under data/cdr.
    extra: true

workflows:
  all: [convert, train, export, evaluate, package]
  tune: [convert, tune-split, tune-train, tune-export, tune-report]
  speed: [unpack-notes, benchmark]
  accuracy: [unpack-notes, measure-events, negex]
  public: [unpack-public, public-ade, public-bc5cdr, public-phee]
  study-medication: [medication-convert, medication-study]
  toxicity: [study-toxicity]
  study-windows: [windows-study]

commands:
  - name: convert
    help: Convert brat folders, INCEpTION exports or DocBins. One source that is named for both is split 80/20.
    script:
      - python scripts/convert.py "${vars.train}" "${vars.dev}" training --labels "${vars.labels}"
    deps: ["${vars.train}", "${vars.dev}"]
    outputs: [training/train.spacy, training/dev.spacy]
    # The label table can change too. Later steps are still skipped while the DocBins stay the same.
    no_skip: true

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
      - >-
        python -m rxvigil evaluate training/dev.spacy --passages --output training/metrics.json
        --model training/reader/model-best --model training/pipeline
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

  - name: count-effects
    help: Rebuild the package's table of drugs and findings from the training passages. Run it before export.
    script:
      - python scripts/count_effects.py training/train.spacy
    deps: [training/train.spacy]
    outputs: [components/rxvigil/terminology/data/effects.tsv]

  - name: tune-split
    help: Convert a site's corrections, and hold a fifth of them out.
    script:
      - python -m rxvigil convert "${vars.corrections}" training/tune/site.spacy --split 80/0/20
    deps: ["${vars.corrections}"]
    outputs: [training/tune/site-train.spacy, training/tune/site-test.spacy]

  - name: tune-train
    help: Train the shipped reader further on the corrections, mixed with the project's passages.
    script:
      - >-
        python -m spacy train configs/reader.cfg --output training/tune/reader
        --paths.train training/tune/site-train.spacy --paths.replay training/train.spacy --paths.dev training/dev.spacy
        --paths.encoder "${vars.encoder}" --paths.start rxvigil
        --training.max_steps ${vars.tune_steps} --training.eval_frequency ${vars.tune_steps}
        --training.optimizer.learn_rate.initial_rate 0.0002 --training.optimizer.learn_rate.warmup_steps 20
        ${vars.train_options}
    deps: [configs/reader.cfg, training/tune/site-train.spacy, training/train.spacy, training/dev.spacy]
    outputs: [training/tune/reader/model-last]

  - name: tune-export
    help: Export the tuned reader as a whole pipeline.
    script:
      - python scripts/export.py training/tune/reader/model-last training/dev.spacy training/tune/pipeline
    deps: [training/tune/reader/model-last, training/dev.spacy]
    outputs: [training/tune/pipeline]

  - name: tune-report
    help: Score the pipeline before and after tuning, on the held-out corrections.
    script:
      - python -m rxvigil evaluate training/tune/site-test.spacy --output training/tune/before.json
      - >-
        python -m rxvigil evaluate training/tune/site-test.spacy --output training/tune/after.json
        --model training/tune/pipeline
    deps: [training/tune/site-test.spacy, training/tune/pipeline]
    outputs: [training/tune/before.json, training/tune/after.json]
    no_skip: true

  - name: unpack-notes
    help: Unpack the MTSamples asset.
    script:
      - python -m tarfile --extract assets/mtsamples.tar.gz assets/mtsamples
    deps: [assets/mtsamples.tar.gz]
    outputs: [assets/mtsamples]

  - name: benchmark
    help: Time rxvigil beside medspaCy and BERT-base, then each interface, converter and exporter at two sizes.
    script:
      - python scripts/benchmark.py "${vars.notes}"
      - python scripts/benchmark_tasks.py "${vars.notes}"
    deps: ["${vars.notes}"]
    outputs: []
    no_skip: true

  - name: benchmark-snomed
    help: Time the upper-concept mapper on a generated release of real size.
    script:
      - python scripts/snomed_benchmark.py
    deps: [scripts/snomed_benchmark.py]
    outputs: []
    no_skip: true

  - name: measure-events
    help: Score adverse events on passages of the MTSamples notes, by threshold, and draw the reliability plot.
    script:
      - python scripts/measure_events.py "${vars.notes}" corpus/measure/events.jsonl docs/images/reliability.png
    deps: ["${vars.notes}", corpus/measure/events.jsonl]
    outputs: [docs/images/reliability.png]
    no_skip: true

  - name: negex
    help: Score the context rules on the even lines of the NegEx test kit.
    script:
      - python -m tarfile --extract assets/negex.tar.gz assets/negex
      - python scripts/negex.py assets/negex/negex-d136b972b5d214959807ad5de1881a3225541fe7/rsAnnotations-1-120-random.txt
    deps: [assets/negex.tar.gz]
    outputs: [assets/negex]
    no_skip: true

  - name: unpack-public
    help: Unpack the ADE corpus, BC5CDR and PHEE.
    script:
      - python -m tarfile --extract assets/ade-folds.tar.gz assets/public
      - python -m tarfile --extract assets/ade.tar.gz assets/public
      - python -m tarfile --extract assets/bc5cdr.tar.gz assets/public
      - python -m tarfile --extract assets/phee.tar.gz assets/public
    deps: [assets/ade-folds.tar.gz, assets/ade.tar.gz, assets/bc5cdr.tar.gz, assets/phee.tar.gz]
    outputs: [assets/public]

  - name: public-ade
    help: Train and score a reader on each standard fold of the ADE corpus.
    script:
      - >-
        python scripts/public_benchmarks.py ade assets/public training/public
        --folds ${vars.ade_folds} --options "${vars.public_options}"
    deps: [assets/public, configs/benchmarks.cfg]
    outputs: [training/public/ade.json]

  - name: public-bc5cdr
    help: Train and score a reader on BC5CDR.
    script:
      - python scripts/public_benchmarks.py bc5cdr assets/public training/public --options "${vars.public_options}"
    deps: [assets/public, configs/benchmarks.cfg]
    outputs: [training/public/bc5cdr.json]

  - name: public-phee
    help: Train and score a reader on PHEE, and score the shipped pipeline on its test part.
    script:
      - python scripts/public_benchmarks.py phee assets/public training/public --options "${vars.public_options}"
      - python -m rxvigil evaluate training/public/phee-0/test.spacy --output training/public/phee-shipped.json
    deps: [assets/public, configs/benchmarks.cfg]
    outputs: [training/public/phee.json, training/public/phee-shipped.json]

  - name: medication-convert
    help: Convert the INCEpTION export of medication statements to a DocBin.
    script:
      - python -m rxvigil convert "${vars.medication_notes}" training/medication.spacy
    deps: ["${vars.medication_notes}"]
    outputs: [training/medication.spacy]

  - name: medication-study
    help: Map concepts to labels, fine-tune each encoder, and compare them with the rule grammar.
    script:
      - >-
        python -m rxvigil study "${vars.medication_config}" --data.path training/medication.spacy
        --output training/medication ${vars.study_options}
    deps: ["${vars.medication_config}", training/medication.spacy]
    outputs: [training/medication/summary.md]

  - name: windows-study
    help: Cut notes into windows and chunks, fine-tune each encoder on them, and compare with the shipped pipeline.
    script:
      - >-
        python -m rxvigil study "${vars.windows_config}" --data.path "${vars.windows_notes}"
        --output training/windows ${vars.study_options}
    deps: ["${vars.windows_config}", "${vars.windows_notes}", components/rxvigil/model]
    outputs: [training/windows/scores.md]

  - name: study-toxicity
    help: Compare rules, classical models, encoders and a local LLM on labelled toxicity sentences. Needs a running Ollama.
    script:
      - python -m rxvigil study "${vars.toxicity_config}" --data.path "${vars.sentences}" -o training/study-toxicity-small ${vars.study_options}
    deps: ["${vars.toxicity_config}"]
    outputs: [training/study-toxicity-small/scores.csv]
    no_skip: true  # the study resumes by itself, and the sentences may be a pattern, which `deps` cannot hold
