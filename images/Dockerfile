# One target for each service. The context is the folder that `bin/images stage` lays out.

# The enclave image holds parts of the Gramine that signed it, so the two must be the same release.
ARG GRAMINE_IMAGE=gramineproject/gramine:1.9-noble
ARG PLAIN_IMAGE=ubuntu:24.04

FROM ${GRAMINE_IMAGE} AS with-gramine
# The chart's test pod runs these two from ingest's image.
RUN command -v curl && command -v cmp
USER 10001:10001
ENTRYPOINT ["/opt/hapax/bin/start"]
CMD []

FROM with-gramine AS ingest
COPY ingest /opt/hapax
EXPOSE 8080 9000 9101

FROM with-gramine AS dedup
COPY dedup /opt/hapax
EXPOSE 7102 9102

FROM with-gramine AS keymgr
COPY keymgr /opt/hapax
EXPOSE 7104 9104

FROM ${PLAIN_IMAGE} AS catalog
COPY catalog /opt/hapax
EXPOSE 7103 9103
USER 10001:10001
ENTRYPOINT ["/opt/hapax/bin/start"]
CMD []
