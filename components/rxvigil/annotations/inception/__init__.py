"""INCEpTION and WebAnno exports: projects, XMI, JSON CAS and WebAnno TSV 3."""
