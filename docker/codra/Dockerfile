# CODRA's licence forbids redistribution: build this image, and do not publish it.
ARG BASE_IMAGE=nlpbox/codra:2018-05-22
FROM ${BASE_IMAGE}

COPY driver.sh /rst-coherence/driver.sh
WORKDIR /opt/codra-rst-parser
# Perl's hash order otherwise changes CODRA's features from run to run.
ENV PERL_HASH_SEED=0
ENTRYPOINT ["/bin/sh", "/rst-coherence/driver.sh"]
CMD ["wait"]
