ARG NODE_IMAGE=docker.io/library/node:24-bookworm-slim
ARG ETCD_IMAGE=gcr.io/etcd-development/etcd:v3.5.21

FROM ${ETCD_IMAGE} AS etcd

FROM ${NODE_IMAGE} AS dependencies
WORKDIR /opt/trawl
COPY package.json package-lock.json ./
# Type declarations and source maps are two fifths of the packages' size.
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund \
  && find node_modules -type f \( -name '*.d.ts' -o -name '*.d.[cm]ts' -o -name '*.map' \) -delete

FROM ${NODE_IMAGE} AS build
WORKDIR /opt/trawl
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json bundle.js ./
COPY node node
COPY operator operator
RUN npm run build && chmod 755 dist/trawl.js dist/trawl-operator.js

FROM ${NODE_IMAGE}
LABEL org.opencontainers.image.title="Trawl" \
  org.opencontainers.image.description="A search cluster that speaks the Elasticsearch REST API, and its operator" \
  org.opencontainers.image.licenses="Apache-2.0"
ENV NODE_ENV=production
COPY --from=etcd /usr/local/bin/etcd* /usr/local/bin/
RUN ln -s /opt/trawl/dist/trawl.js /usr/local/bin/trawl \
  && ln -s /opt/trawl/dist/trawl-operator.js /usr/local/bin/trawl-operator \
  && install -d -o 1000 -g 1000 /var/lib/trawl
COPY --from=dependencies /opt/trawl/node_modules /opt/trawl/node_modules
COPY package.json LICENSE /opt/trawl/
COPY --from=build /opt/trawl/dist /opt/trawl/dist
USER 1000:1000
WORKDIR /var/lib/trawl
EXPOSE 9200
CMD ["trawl", "serve"]
