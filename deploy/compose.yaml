# docker compose -f deploy/compose.yaml run --rm hub setup
# docker compose -f deploy/compose.yaml up -d
name: adjutant

services:
  hub:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    stop_grace_period: 25s
    env_file:
      - path: ../.env
        required: false
    # These win over that file, whose empty values would otherwise unset the image's.
    environment:
      ADJUTANT_HOME: /data
      ADJUTANT_LISTEN: 0.0.0.0:8420
    ports:
      - 127.0.0.1:8420:8420
      # With a domain of its own:
      # - 443:443
    volumes:
      - data:/data

volumes:
  data:
